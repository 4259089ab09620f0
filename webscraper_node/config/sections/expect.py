"""`expect`: what a run must meet to be published."""

from typing import Annotated

from pydantic import Field

from webscraper_node.config.base import Settings


class Expect(Settings, title="Expectations"):
    min_records: int | None = Field(
        None,
        ge=0,
        title="Minimum records",
        description="A run with fewer fails. Without it, a run needs one record, or a list that is truly empty.",
    )
    max_failed: float = Field(
        0.5,
        ge=0,
        le=1,
        title="Largest failed share",
        description="Share of pages that may fail, 404 and 410 aside; 0 stops at the first failure of any kind.",
    )
    max_shrink: float = Field(
        0.5,
        ge=0,
        le=1,
        title="Largest shrink",
        description="Share by which the non-empty records may fall since the last run with the same settings. "
        "Under 20 records, only a value below the default applies.",
    )
    max_shrink_on_failures: float = Field(
        0.1, ge=0, le=1, title="Largest shrink with failures", description="The same, when pages failed."
    )
    max_fill_drop: float = Field(
        0.5,
        ge=0,
        le=1,
        title="Largest drop of a column",
        description="Share of its values that a well-filled column may lose since that run.",
    )
    filled: dict[str, Annotated[float, Field(ge=0, le=1)]] = Field(
        {},
        title="Filled columns",
        description="For a column, the least share of records that must have a value, as in `price: 0.9`.",
    )
