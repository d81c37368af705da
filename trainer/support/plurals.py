"""Counts in sentences."""


def counted(count: int, noun: str) -> str:
    """Such as "1 alarm", or "1,200 alarms"."""
    return f"1 {noun}" if count == 1 else f"{count:,} {noun}s"
