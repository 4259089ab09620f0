"""`source.since`: asking only for the rows that changed."""

import re
from datetime import date, datetime
from typing import Annotated, Any

from pydantic import AfterValidator, BeforeValidator, Field

from webscraper_node.config.base import Settings
from webscraper_node.config.variables import with_partition

SINCE_FIELD = Field(
    title="Since", description="Ask only for what changed: `{since}` is the highest value published so far."
)


def _as_text(value: Any) -> Any:
    return value.isoformat() if isinstance(value, date) else value


def _check_start(start: str) -> str:
    if not re.fullmatch(r"-?[0-9]+(\.[0-9]+)?", start := start.strip()):
        try:
            datetime.fromisoformat(with_partition(start, date(2001, 2, 3)))
        except ValueError:
            raise ValueError(
                f"{start!r} is not valid; write a number, a date such as 2026-01-31, "
                "or a time such as 2026-01-31T08:00:00Z"
            ) from None
    return start


class Since(Settings, title="Since"):
    column: str = Field(
        min_length=1,
        description="A time, date or number that rises when a row is added or changed, such as `updated_at`.",
    )
    start: Annotated[
        str, AfterValidator(_check_start), BeforeValidator(_as_text, json_schema_input_type=str | float)
    ] = Field(description="What `{since}` is in the first run, such as 2026-01-01 or 0.")
    overlap_s: int = Field(
        0,
        ge=0,
        le=10 * 366 * 86_400,
        title="Overlap (s)",
        description="Ask from this much earlier, for an API that shows some changes late.",
    )


def require_since_placeholder(is_there: bool) -> None:
    if not is_there:
        raise ValueError(
            "since needs {since} in the request, as in https://example.com/orders?updated_from={since}"
        )
