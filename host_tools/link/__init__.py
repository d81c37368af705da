"""The host's side of the serial link. Start at `device.py`.

From the top: `device` has a model's calls, `samples` reads a signal model's data and `feeding` pushes it,
`rows` orders a table for an alarm and `alarm_steps` drives that, and `resets` says when to give up on a run.
`session` delivers every record once, `exchange` sends one request and waits for its reply, `frames` has the
bytes, `ports` opens the line, and `finding` chooses among the ports of one device.
"""
