"""Emulators. Each is a subprocess behind a pyserial URL on loopback, and ends with its parent."""
