"""The node: everything that one YAML file or one form says."""

import dataclasses
import os
from collections.abc import Iterator
from datetime import date
from pathlib import Path
from typing import Annotated, Any, Self

from pydantic import Field, PrivateAttr, model_validator

from webscraper_node.config.base import (
    SHAPES_DATA,
    TAKES_SECRETS,
    SettingPath,
    Settings,
    is_marked,
    matching,
    setting_error,
)
from webscraper_node.config.data_folder import data_path
from webscraper_node.config.files.overrides import apply_overrides
from webscraper_node.config.files.python_file import code_digest, find_function
from webscraper_node.config.fingerprint import fingerprint_of
from webscraper_node.config.sections.browser import Browser
from webscraper_node.config.sections.columns import PinnedColumn
from webscraper_node.config.sections.dagster import DagsterSettings
from webscraper_node.config.sections.destination import Destination
from webscraper_node.config.sections.expect import Expect
from webscraper_node.config.sections.http import Http
from webscraper_node.config.sections.output import Images, MarkdownOutput, Output
from webscraper_node.config.sections.pre_actions import PreAction
from webscraper_node.config.sections.preview import Sample
from webscraper_node.config.sections.source import Source
from webscraper_node.config.sections.timing import CronOrSchedule, Partitions
from webscraper_node.config.variables import FILLED_SECTIONS, expand_plain, names_partition, with_partition
from webscraper_node.errors import ConfigError
from webscraper_node.model.user_function import UserFunction
from webscraper_node.text.secrets import SECRET
from webscraper_node.text.secrets.rules import masked_settings

_VERSION_STAMPS = (("_valid_from", "timestamp"), ("_valid_to", "timestamp"))

_WORK_DIR = ".webscraper"


@dataclasses.dataclass(frozen=True)
class _File:
    path: Path | None = dataclasses.field(default=None, compare=False)  # two files may hold equal nodes


class Node(Settings, title="Web scraper node"):
    """What to take from the web, and where to put it."""

    name: Annotated[
        str, matching(r"[A-Za-z0-9_][A-Za-z0-9_-]{0,99}", "use letters, digits, underscores and hyphens")
    ] = Field(title="Name", description="The node's dataset and its Dagster asset get this name.")
    notes: Annotated[str, TAKES_SECRETS] = Field(
        "", title="Notes", description="Shown as the asset's description."
    )
    extends: str | None = Field(
        None,
        title="Extends",
        description="A file, such as `shop.base.yaml`, whose settings this node file starts from.",
    )
    source: Annotated[Source, SHAPES_DATA] = Field(title="Data source", description="Which pages to request.")
    output: Annotated[Output, SHAPES_DATA] = Field(
        default_factory=MarkdownOutput, title="Output", description="What is taken from each page."
    )
    images: Annotated[Images, SHAPES_DATA] = Field(
        default_factory=Images, title="Images", description="Which images are downloaded."
    )
    preview: Sample = Field(
        default_factory=Sample,
        title="Preview",
        description="Settings for previews. They do not limit a run.",
    )
    columns: Annotated[dict[str, PinnedColumn], SHAPES_DATA] = Field(
        {}, title="Columns", description="The pinned schema, as `name: type`."
    )
    http: Http = Field(default_factory=Http, title="Requests", description="How requests are made.")
    browser: Browser = Field(
        default_factory=Browser, title="Browser", description="For pages that need JavaScript."
    )
    expect: Expect = Field(
        default_factory=Expect,
        title="Expectations",
        description="Checks on the result. If one fails, the run publishes nothing.",
    )
    pre_actions: Annotated[list[PreAction], SHAPES_DATA] = Field(
        [],
        title="Pre-actions",
        description="SQL to run, in order, before a run reads its source. Never in a preview.",
    )
    destination: Destination = Field(
        default_factory=Destination, title="Destination", description="Where the dataset goes."
    )
    incremental: bool = Field(
        False,
        title="Incremental",
        description="Fetch only what changed. Adds the columns `_change` and `_changed_at`.",
    )
    work_dir: str = Field(
        _WORK_DIR,
        title="Work folder",
        description="The folder for a run's unfinished work. Keep it, so that a stopped run can resume.",
    )
    schedule: CronOrSchedule | None = Field(
        None,
        title="Schedule",
        description="A cron expression, such as `0 3 * * *`, in UTC unless a time zone is set. "
        "Switch it on in the designer's Run tab or in Dagster's UI.",
    )
    partitions: Partitions | None = Field(
        None, title="Partitions", description="One run for each date, which fills `{partition:%Y-%m-%d}`."
    )
    dagster: DagsterSettings = Field(
        default_factory=DagsterSettings, title="Dagster", description="Options for the Dagster assets."
    )
    extra: Annotated[dict[str, Any], TAKES_SECRETS] = Field(
        {},
        title="Overrides",
        description="Any setting as `dotted.key: value`. The value replaces the whole setting.",
    )

    _folder: Path = PrivateAttr(default_factory=Path.cwd)
    _file: _File = PrivateAttr(_File())
    _partition: date | None = PrivateAttr(None)

    @model_validator(mode="before")
    @classmethod
    def _apply_extra_and_plain_variables(cls, data: Any) -> Any:
        if not isinstance(data, dict):
            return data
        if isinstance(data.get("extra"), dict):
            data = apply_overrides(data, data["extra"])
        if data.get("extends") is not None:  # loading a file takes it out
            raise setting_error(("extends",), "works only at the top level of a node file; put it there")
        data = expand_plain(data)
        mode = str(_setting_in(data.get("destination"), "mode")).strip().lower()
        removes_rows = mode in ("merge", "history") and not _setting_in(data.get("source"), "since")
        # Only an incremental run knows a page that is gone from one that failed this time.
        return data | {"incremental": True} if removes_rows else data

    @model_validator(mode="after")
    def _secrets_stand_where_they_can_be_kept(self) -> Self:
        for path, text in _texts_that_take_no_secrets(self, ()):
            if match := SECRET.search(text):
                raise setting_error(
                    path,
                    f"{match[0]} is a secret, but this setting is not hidden; if it is not secret, use "
                    f"${{plain:{match[1]}}}",
                )
        return self

    @model_validator(mode="after")
    def _images_come_from_pages(self) -> Self:
        if self.images.include and self.output.traits().record != "page":
            raise setting_error(
                ("images", "include"), "works with markdown, text and tags_json only; remove it"
            )
        return self

    @model_validator(mode="after")
    def _only_html_is_rendered(self) -> Self:
        if self.browser.render != "never" and self.output.traits().reads != "html":
            raise setting_error(("browser", "render"), f"{self.output.format} is read as sent; remove it")
        return self

    @model_validator(mode="after")
    def _a_total_counts_rows(self) -> Self:
        paging = self.source.traits().paging
        if paging and paging.total and self.output.traits().record != "row":
            raise setting_error(
                ("source", "paging", "total"),
                "counts rows, but this output gives no rows; remove it, or change output.format",
            )
        return self

    @model_validator(mode="after")
    def _unchanged_rows_are_kept(self) -> Self:
        if not self.source.traits().since:
            return self
        if (mode := self.destination.mode) in ("replace", "merge") or (mode == "append" and self.partitions):
            raise setting_error(
                ("destination", "mode"),
                f"{mode} would delete the rows that did not change, as source.since does not fetch them; "
                "use upsert, with a table and a key",
            )
        if self.incremental:
            raise setting_error(
                ("incremental",), "needs all rows, but source.since fetches only the changed ones; remove it"
            )
        if self.output.traits().record != "row":
            raise setting_error(
                ("source", "since"),
                "needs a column to read, but this output gives no rows; remove it, or change output.format",
            )
        return self

    @model_validator(mode="after")
    def _dates_come_from_partitions(self) -> Self:
        # A template may have a parameter of that name.
        if not self.partitions and names_partition(getattr(self.source, "urls", None)):
            raise setting_error(("source", "urls"), "has {partition}; add partitions: {start: YYYY-MM-DD}")
        return self

    @model_validator(mode="after")
    def _needed_columns_stay(self) -> Self:
        since = self.source.traits().since
        needed = {*self.destination.key, *self.expect.filled, since and since.column}
        for name, pin in self.columns.items():
            is_own = (pin.from_ or name).startswith("_") or self.output.traits().record != "row"
            if pin.drop and (is_own or name in needed):
                why = "the node" if is_own else "destination.key, expect.filled or source.since"
                raise setting_error(("columns", name), f"{name} cannot be dropped, as {why} needs it")
        return self

    @model_validator(mode="after")
    def _stamps_stay_as_they_are(self) -> Self:
        for name, pin in self.columns.items():
            for stamp, type_ in (("_partition", "date"), ("_package_id", "string"), *_VERSION_STAMPS):
                is_kept = pin.type in (None, type_) and (pin.from_ or name) == name
                if stamp in (name, pin.from_) and not is_kept:
                    raise setting_error(
                        ("columns", name), f"{stamp} cannot get another name or type; remove this"
                    )
        return self

    @property
    def partition(self) -> date | None:
        """The first day of the partition that `for_partition` chose."""
        return self._partition

    def for_partition(self, key: str | None) -> Self:
        """A copy for one partition, given its first day or `latest`. None leaves the node as it is."""
        if key is None:
            return self
        if self.partitions is None:
            raise ConfigError(f"partition: {self.name} has no partitions; add them, or name no partition")
        day = self.partitions.named(str(key))
        if self._partition not in (None, day):
            raise ConfigError(
                f"partition: this copy of {self.name} is for {self._partition}; use the original"
            )
        filled = self.model_copy(
            update={name: with_partition(getattr(self, name), day) for name in FILLED_SECTIONS}
        )
        filled._partition = day
        return filled

    def for_sampling(self) -> Self:
        """A preview needs some partition, and takes the latest unless one was chosen."""
        return self.for_partition("latest") if self.partitions and not self._partition else self

    @property
    def folder(self) -> Path:
        """Where relative paths start: the node file's folder, or else the working folder."""
        return self._folder

    @property
    def file(self) -> Path | None:
        """The node file that it was loaded from, if there is one."""
        return self._file.path

    def at(self, folder: str | Path, file: Path | None = None) -> Self:
        """A copy whose relative paths start at `folder`."""
        moved = self.model_copy()
        moved._folder, moved._file = Path(folder).absolute(), _File(file and file.absolute())
        return moved

    @property
    def asset_path(self) -> list[str]:
        """The parts of its key in Dagster."""
        return [*(part for prefix in self.dagster.key_prefix for part in prefix.split("/")), self.name]

    def path_to(self, name: str) -> Path:
        expanded = os.path.expanduser(name.replace("\\", "/"))  # noqa: PTH111, as Path's raises for ~draft.txt
        return Path(os.path.normpath(self.folder / expanded))

    @property
    def destination_path(self) -> str:
        path = self.destination.path or str(data_path(self.folder, "output", self.asset_path))
        return path if path.startswith("s3://") else str(self.path_to(path))

    @property
    def work_path(self) -> Path:
        home = self.path_to(self.work_dir) / self.name
        if self.work_dir == _WORK_DIR:
            home = self.path_to(str(data_path(self.folder, _WORK_DIR, self.asset_path)))
        return home / str(self._partition or "")

    def settings(self) -> dict[str, Any]:
        """Every setting, with `extra` applied."""
        return self.model_dump(mode="json", exclude={"extends", "extra"})

    def shown(self) -> dict[str, Any]:
        """Every setting, with passwords that were typed into the node hidden."""
        settings: dict[str, Any] = masked_settings(self.settings())
        return settings

    def fingerprint(self, *sections: str) -> str:
        """Changes when a setting that shapes the data does: any, or one of the given sections."""
        function = self.function()
        return fingerprint_of(self, sections, code_digest(function) if function else None)

    def function(self) -> UserFunction | None:
        """What `output.function` names, as its file is now."""
        reference = self.output.traits().function
        return find_function(reference, self.folder) if reference else None


def _setting_in(section: Any, name: str) -> Any:
    return dict(section).get(name) if isinstance(section, dict | Settings) else None


def _texts_that_take_no_secrets(value: Any, path: SettingPath) -> Iterator[tuple[SettingPath, str]]:
    if isinstance(value, Settings):
        for name, field in type(value).model_fields.items():
            inner = getattr(value, name)
            if isinstance(inner, Settings) or not is_marked(field, TAKES_SECRETS):
                yield from _texts_that_take_no_secrets(inner, (*path, name))
    elif isinstance(value, dict | list):
        for key, item in value.items() if isinstance(value, dict) else enumerate(value):
            yield from _texts_that_take_no_secrets(item, (*path, key))
    elif isinstance(value, str):
        yield path, value
