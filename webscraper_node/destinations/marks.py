"""What run.json keeps for `source.since`."""

from datetime import datetime

from pydantic import BaseModel, Field


class Mark(BaseModel, frozen=True, defer_build=True):
    """How far one request has been published."""

    value: int | float | str
    row: int | None = Field(None, description="A hash of the key of a row that has this value.")
    is_exclusive: bool = Field(
        False, description="The API leaves out the rows that have the value asked for."
    )


class Marks(BaseModel, frozen=True, defer_build=True):
    """Where the next run starts."""

    settings: str = Field(description="A hash of the settings that the marks hold for.")
    by_request: dict[str, Mark] = {}
    lowest: str | None = Field(None, description="The lowest mark of this run's requests.")
    written_at: datetime | None = Field(None, description="The start of the last run that had records.")
