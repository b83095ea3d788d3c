"""Time is an integer: milliseconds since 1970, UTC."""

import time

MINUTE = 60_000
HOUR = 60 * MINUTE
DAY = 24 * HOUR


def now() -> int:
    return time.time_ns() // 1_000_000


def iso(moment: int) -> str:
    seconds, milliseconds = divmod(moment, 1000)
    return time.strftime("%Y-%m-%dT%H:%M:%S", time.gmtime(seconds)) + f".{milliseconds:03}Z"


def file_stamp() -> str:
    return time.strftime("%Y%m%dT%H%M%SZ", time.gmtime())


def parse(text: str) -> int:
    """Read an ISO 8601 date or time; with no zone it is UTC. Raises ValueError."""
    import re
    from datetime import datetime, timezone

    # Python 3.9 reads no "Z", no zone without a colon, and only 3 or 6 decimals.
    text = re.sub(r" ?(Z|UTC)$", "+00:00", text.strip().upper())
    text = re.sub(r"(?<=:\d\d)[.,](\d+)", lambda m: "." + m[1].ljust(6, "0")[:6], text)
    text = re.sub(r"(:[\d.]+) ?([+-]\d\d):?(\d\d)$", r"\1\2:\3", text)
    moment = datetime.fromisoformat(text)
    if moment.year < 1970:
        raise ValueError("before 1970")
    return round(moment.replace(tzinfo=moment.tzinfo or timezone.utc).timestamp() * 1000)


def age(moment: int) -> str:
    days = (now() - moment) // DAY
    if days < 1:
        return "today"
    return f"{days}d ago" if days < 60 else f"{days // 30}mo ago"
