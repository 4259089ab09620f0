"""`dagster`: how the assets fit into a deployment."""

from typing import Annotated, Literal

from pydantic import Field

from webscraper_node.config.base import COMMA_SEPARATED, Settings, Words, matching

FrameType = Literal["pandas", "polars", "arrow"]

_NAME = "[A-Za-z0-9_]+"
_Name = Annotated[str, matching(_NAME, "use letters, digits and underscores")]
_Group = Annotated[str, matching(f"{_NAME}(/{_NAME})*", "use letters, digits and underscores, as in raw/web")]
_Key = Annotated[str, matching(r"[\w.-]+(/[\w.-]+)*", "write an asset key like raw/web")]
_Owner = Annotated[str, matching(r"team:.+|[^@\s]+@[^@\s]+\.\w+", "use an email address or team:NAME")]
_TAG = r"[A-Za-z0-9_.-]{1,63}"
_TAG_ADVICE = "use up to 63 letters, digits, dots, hyphens and underscores"


class DagsterSettings(Settings, title="Dagster"):
    key_prefix: Annotated[list[_Key], COMMA_SEPARATED] = Field(
        [], description="Put before the assets' names, as in `raw/web`."
    )
    group: _Group | None = Field(
        None, description="The asset's group. Its preview is in GROUP_previews, or in previews."
    )
    owners: Annotated[list[_Owner], COMMA_SEPARATED] = Field(
        [], description="Email addresses, or `team:NAME`."
    )
    tags: dict[
        Annotated[str, matching(f"({_TAG}/|dagster/kind/)?{_TAG}", _TAG_ADVICE)],
        Annotated[str, matching(f"({_TAG})?", _TAG_ADVICE)],
    ] = Field({}, description="Dagster tags for both assets.")
    deps: Words = Field([], title="Dependencies", description="Keys of upstream assets, as in `raw/links`.")
    eager: bool = Field(False, description="Materialize whenever a dependency has been materialized.")
    retries: int = Field(0, ge=0, description="How often Dagster repeats a failed run's step.")
    shards: int = Field(
        1, ge=1, le=1024, description="Split the run into this many steps, which can run in parallel."
    )
    pool: Annotated[str, matching(r"\S+", "leave out the spaces")] | None = Field(
        None, description="A Dagster concurrency pool."
    )
    preview: bool = Field(True, description="Whether there is an asset NAME_preview.")
    job: _Name | None = Field(
        None, description="Nodes with the same name here share the job JOB_job and the schedule JOB_schedule."
    )
    io_manager_key: _Name | None = Field(
        None,
        title="IO manager key",
        description="The key of your IO manager. It gets the published records.",
    )
    io_type: FrameType | None = Field(
        None,
        title="IO type",
        description="The type that your IO manager gets. By default, the one that it asks for.",
    )
