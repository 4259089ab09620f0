"""`preview`, `expect`, `destination` and `dagster`: what becomes of the records."""

import re
from collections.abc import Callable
from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from webscraper_node.config.base import COMMA_SEPARATED, Settings, Words, matching, setting_error


class Sample(Settings, title="Schema type"):
    max_records: int = Field(
        10, ge=1, le=10_000, title="Maximum records", description="How many records a preview shows."
    )
    sampling: Literal["top_n", "random"] = Field(
        "top_n", title="Sampling", description="The first records, or a random sample."
    )
    seed: int | None = Field(None, title="Seed", description="Makes a random sample repeatable.")
    max_image_kb: int = Field(
        4096, ge=1, le=4096, title="Image size (KB)", description="For all of a preview's images together."
    )
    image_count: int = Field(
        4, ge=1, le=4, title="Image count", description="How many images a preview takes."
    )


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


FileFormat = Literal["parquet", "jsonl", "csv"]


_IDENTIFIER = r'([\w$-]+)|"([^"\x00]+)"'


class Table(Settings, title="SQL table"):
    connection: str = Field(title="Connection", description="The name of a SQL connection.")
    name: Annotated[
        str,
        matching(
            rf"(?:(?:{_IDENTIFIER})\.)?(?:{_IDENTIFIER})",
            "write it like quotes or analytics.quotes, with double quotes round an odd name",
        ),
    ] = Field(
        title="Name", description="As in SQL: `quotes` or `analytics.quotes`. It is created if need be."
    )

    def __str__(self) -> str:
        return f"{self.name} in {self.connection}"

    def parts(self, fold: Callable[[str], str]) -> list[str]:
        """The schema, if there is one, and the table. `fold` is what the database does to an unquoted name."""
        return [exact or fold(bare) for bare, exact in re.findall(_IDENTIFIER, self.name)]


class Destination(Settings, title="Destination"):
    path: str | None = Field(
        None,
        min_length=1,
        title="Path",
        description="A folder or s3://bucket/prefix; by default output/NAME.",
    )
    connection: str | None = Field(
        None, title="Connection", description="For an s3:// path. Without it, AWS's usual credentials apply."
    )
    table: Table | None = Field(
        None,
        title="SQL table",
        description="The records go here. The ledger and the images still go to `path`.",
    )
    format: FileFormat = Field("parquet", title="File format", description="How the records are stored.")
    mode: Literal["replace", "append", "merge"] = Field(
        "replace",
        title="Mode",
        description="Each run replaces the dataset, adds a package to it, or brings a table in step by `key`.",
    )
    key: Words = Field([], title="Key", description="The columns that tell records apart, for `merge`.")

    @model_validator(mode="after")
    def _merge_has_what_it_needs(self) -> Self:
        if self.mode == "merge" and not self.table:
            raise setting_error(("mode",), "merge is for a SQL table; set table, or use replace")
        if self.mode == "merge" and not self.key:
            raise setting_error(("key",), "is missing; name the columns that tell records apart, such as url")
        return self

    @model_validator(mode="after")
    def _path_suits_connection(self) -> Self:
        path = self.path or ""
        if "://" in path and not re.match(r"s3://[\w.-]+(/|$)", path):
            raise setting_error(("path",), f"{path!r} will not do; write a folder, or s3://bucket/prefix")
        if self.connection and not path.startswith("s3://"):
            raise setting_error(("connection",), "is for an s3:// path; set path, or remove connection")
        return self


_Name = Annotated[str, matching(r"[A-Za-z0-9_]+", "use letters, digits and underscores")]
_Key = Annotated[str, matching(r"[\w.-]+(/[\w.-]+)*", "write an asset key like raw/web")]
_Owner = Annotated[str, matching(r"team:\S+|[^@\s]+@[^@\s]+\.\w+", "use an email address or team:NAME")]
_TAG = r"[A-Za-z0-9_.-]{1,63}"
_TAG_ADVICE = "use up to 63 letters, digits, dots, hyphens and underscores"


class DagsterSettings(Settings, title="Dagster"):
    key_prefix: Annotated[list[_Key], COMMA_SEPARATED] = Field(
        [], title="Key prefix", description="Put before the assets' names, as in `raw/web`."
    )
    group: _Name | None = Field(
        None,
        title="Group",
        description="The asset's group. Its preview is in GROUP_previews, or in previews.",
    )
    owners: Annotated[list[_Owner], COMMA_SEPARATED] = Field(
        [], title="Owners", description="Email addresses, or `team:NAME`."
    )
    tags: dict[
        Annotated[str, matching(f"({_TAG}/)?{_TAG}", _TAG_ADVICE)],
        Annotated[str, matching(f"({_TAG})?", _TAG_ADVICE)],
    ] = Field({}, title="Tags", description="Dagster tags for both assets.")
    deps: Words = Field([], title="Dependencies", description="Keys of upstream assets, as in `raw/links`.")
    eager: bool = Field(
        False, title="Eager", description="Materialize whenever a dependency has been materialized."
    )
    retries: int = Field(
        0, ge=0, title="Retries", description="How often Dagster repeats a failed run's step."
    )
    shards: int = Field(
        1,
        ge=1,
        le=1024,
        title="Shards",
        description="Split the run into this many steps, for the executor to spread.",
    )
    pool: _Name | None = Field(None, title="Pool", description="A Dagster concurrency pool.")
