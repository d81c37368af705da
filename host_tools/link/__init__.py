"""The host's side of the serial link. Start at `device.py`.

From the top: `device` has a model's calls, `samples` reads a signal model's data and `feeding` pushes it,
`session` delivers every record once, `exchange` sends one request and waits for its reply, `frames` has the bytes,
and `ports` opens the line.
"""
