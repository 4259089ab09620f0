"""`destination`: where the dataset goes."""

import re
from collections.abc import Callable
from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from webscraper_node.config.base import Settings, Words, matching, setting_error

FileFormat = Literal["parquet", "jsonl", "csv"]


_IDENTIFIER = r'([\w$-]+)|"([^"\x00]+)"'


class Table(Settings, title="SQL table"):
    connection: str = Field(description="The name of a SQL connection.")
    name: Annotated[
        str,
        matching(
            rf"(?:(?:{_IDENTIFIER})\.)?(?:{_IDENTIFIER})",
            "write it like quotes or analytics.quotes, with double quotes around a name with special "
            "characters",
        ),
    ] = Field(description="As in SQL: `quotes` or `analytics.quotes`. It is created if it does not exist.")

    def __str__(self) -> str:
        return f"{self.name} in {self.connection}"

    def parts(self, fold: Callable[[str], str]) -> list[str]:
        """The schema, if there is one, and the table. `fold` is what the database does to an unquoted name."""
        return [exact or fold(bare) for bare, exact in re.findall(_IDENTIFIER, self.name)]


class Destination(Settings, title="Destination"):
    path: str | None = Field(
        None, min_length=1, description="A folder or s3://bucket/prefix; by default output/NAME."
    )
    connection: str | None = Field(
        None, description="For an s3:// path. Without it, AWS's usual credentials apply."
    )
    table: Table | None = Field(
        None,
        title="SQL table",
        description="The records go here. The ledger and the images still go to `path`.",
    )
    format: FileFormat = Field("parquet", title="File format", description="How the records are stored.")
    mode: Literal["replace", "append", "merge", "upsert", "history"] = Field(
        "replace",
        description="`replace` replaces the dataset, and `append` adds to it. `merge` inserts, updates "
        "and deletes a table's rows by `key`. `upsert` does not delete. `history` keeps each version of a "
        "row.",
    )
    key: Words = Field(
        [], description="The columns that identify a record, for `merge`, `upsert` and `history`."
    )

    @property
    def by_key(self) -> bool:
        return self.mode in ("merge", "upsert", "history")

    @model_validator(mode="after")
    def _merge_has_what_it_needs(self) -> Self:
        if self.by_key and not self.table:
            raise setting_error(("mode",), f"{self.mode} is for a SQL table; set table, or use replace")
        if self.by_key and not self.key:
            raise setting_error(("key",), "is missing; name the columns that identify a record, such as url")
        return self

    @model_validator(mode="after")
    def _path_suits_connection(self) -> Self:
        path = self.path or ""
        if "://" in path and not re.match(r"s3://[\w.-]+(/|$)", path):
            raise setting_error(("path",), f"{path!r} is not valid; write a folder, or s3://bucket/prefix")
        if self.connection and not path.startswith("s3://"):
            raise setting_error(("connection",), "is for an s3:// path; set path, or remove connection")
        return self
