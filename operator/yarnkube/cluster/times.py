"""Times as the API spells them."""

from datetime import UTC, datetime, timedelta


def from_now(seconds: float = 0, precision: str = "seconds") -> str:
    return (datetime.now(UTC) + timedelta(seconds=seconds)).isoformat(timespec=precision).replace("+00:00", "Z")


def seconds_since(timestamp: str) -> float:
    return (datetime.now(UTC) - datetime.fromisoformat(timestamp)).total_seconds()
