"""What is predicted. Each task is a folder that implements `protocol.py`, and `registry.py` says when it applies."""
