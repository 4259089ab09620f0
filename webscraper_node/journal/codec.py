"""Plain values as bytes. Saved work travels through the destination, so reading it must never run code."""

import io
import pickle
from datetime import UTC, date, datetime, time, timedelta, timezone
from decimal import Decimal
from typing import Any

from webscraper_node.nested import map_leaves

_ALLOWED = {
    (kind.__module__, kind.__name__): kind for kind in (date, datetime, time, timedelta, timezone, Decimal)
}


class _PlainUnpickler(pickle.Unpickler):
    def find_class(self, module: str, name: str) -> Any:
        if (kind := _ALLOWED.get((module, name))) is None:
            raise pickle.UnpicklingError(f"{module}.{name} is not a plain value")
        return kind


def encode(value: Any) -> bytes:
    return pickle.dumps(value, protocol=5)


def decode(data: bytes) -> Any:
    return _PlainUnpickler(io.BytesIO(data)).load()


def plain(value: Any) -> Any:
    """A value from a database or a file, as one that can be saved: a UUID, for one, becomes its text."""
    return map_leaves(value, _plain, str)


def _plain(value: Any) -> Any:
    if value is None or type(value) in (str, int, float, bool, date, Decimal):
        return value
    if isinstance(value, tuple):
        return plain(list(value))
    if isinstance(value, datetime):
        moment = datetime.combine(value.date(), value.time(), value.tzinfo)
        return moment.astimezone(UTC) if moment.tzinfo else moment
    if isinstance(value, bytes | memoryview):
        return value.hex()
    return value.isoformat() if isinstance(value, time) else str(value)
