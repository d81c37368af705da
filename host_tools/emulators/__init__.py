"""Emulators. Each is a subprocess behind a pyserial URL on loopback, and ends with its parent.

Start at `running.py`. `launches.py` has a row per emulator. `bridge.py` and `microbit.py` are programs of their own.
"""
