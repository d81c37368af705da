"""The host's side of the serial link, from bytes up to a device's calls."""
