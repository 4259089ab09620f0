"""`dagster`: how the assets fit into a deployment."""

from typing import Annotated

from pydantic import Field

from webscraper_node.config.base import COMMA_SEPARATED, Settings, Words, matching

_Name = Annotated[str, matching(r"[A-Za-z0-9_]+", "use letters, digits and underscores")]
_Key = Annotated[str, matching(r"[\w.-]+(/[\w.-]+)*", "write an asset key like raw/web")]
_Owner = Annotated[str, matching(r"team:\S+|[^@\s]+@[^@\s]+\.\w+", "use an email address or team:NAME")]
_TAG = r"[A-Za-z0-9_.-]{1,63}"
_TAG_ADVICE = "use up to 63 letters, digits, dots, hyphens and underscores"


class DagsterSettings(Settings, title="Dagster"):
    key_prefix: Annotated[list[_Key], COMMA_SEPARATED] = Field(
        [], description="Put before the assets' names, as in `raw/web`."
    )
    group: _Name | None = Field(
        None, description="The asset's group. Its preview is in GROUP_previews, or in previews."
    )
    owners: Annotated[list[_Owner], COMMA_SEPARATED] = Field(
        [], description="Email addresses, or `team:NAME`."
    )
    tags: dict[
        Annotated[str, matching(f"({_TAG}/)?{_TAG}", _TAG_ADVICE)],
        Annotated[str, matching(f"({_TAG})?", _TAG_ADVICE)],
    ] = Field({}, description="Dagster tags for both assets.")
    deps: Words = Field([], title="Dependencies", description="Keys of upstream assets, as in `raw/links`.")
    eager: bool = Field(False, description="Materialize whenever a dependency has been materialized.")
    retries: int = Field(0, ge=0, description="How often Dagster repeats a failed run's step.")
    shards: int = Field(
        1, ge=1, le=1024, description="Split the run into this many steps, for the executor to spread."
    )
    pool: _Name | None = Field(None, description="A Dagster concurrency pool.")
