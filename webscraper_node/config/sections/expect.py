"""`expect`: what a run must meet to be published."""

from typing import Annotated

from pydantic import Field

from webscraper_node.config.base import Settings


class Expect(Settings, title="Expectations"):
    min_records: int | None = Field(
        None,
        ge=0,
        title="Minimum records",
        description="A run with fewer records fails. By default a run needs one record, or an answer that "
        "is an empty list.",
    )
    max_failed: float = Field(
        0.5,
        ge=0,
        le=1,
        title="Largest failed share",
        description="The share of pages that may fail, not counting 404 and 410. With 0, any failure "
        "stops the run.",
    )
    max_shrink: float = Field(
        0.5,
        ge=0,
        le=1,
        title="Largest shrink",
        description="The share of non-empty records that a run may lose, compared with the last run with "
        "the same settings. Under 20 records, it applies only if you set it below the default.",
    )
    max_shrink_on_failures: float = Field(
        0.1,
        ge=0,
        le=1,
        title="Largest shrink with failures",
        description="The share of records that a run may lose if pages failed.",
    )
    max_fill_drop: float = Field(
        0.5,
        ge=0,
        le=1,
        title="Largest drop of a column",
        description="The share of its values that a well-filled column may lose, compared with the last run.",
    )
    filled: dict[str, Annotated[float, Field(ge=0, le=1)]] = Field(
        {},
        title="Filled columns",
        description="For a column, the smallest share of records that must have a value, as in `price: 0.9`.",
    )
