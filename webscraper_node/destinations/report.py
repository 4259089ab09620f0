"""run.json."""

from datetime import date, datetime
from typing import Annotated, Any, Literal

from pydantic import BaseModel, ConfigDict, Field, PlainSerializer, PrivateAttr

from webscraper_node.config.sections.destination import FileFormat
from webscraper_node.destinations.dataset import Dataset
from webscraper_node.destinations.marks import Marks
from webscraper_node.model.reasons import Meaning, Outcome, meaning_of
from webscraper_node.model.values import Role
from webscraper_node.text.plurals import counted

# Python keeps the bytes of a path that the locale cannot read as surrogates, which JSON cannot hold.
_WithPaths = Annotated[
    str,
    PlainSerializer(lambda text: text.encode(errors="surrogateescape").decode(errors="replace"), str, "json"),
]

FORMAT_VERSION = 1
RUN_ID = r"\d{8}T\d{12}Z-[0-9a-f]{6}"
ALL_HOSTS = ""


class Reason(BaseModel, defer_build=True):
    """The ledger lines that share a role, an outcome and a reason, with the first as an example."""

    role: Role
    outcome: Outcome
    reason: str
    count: int
    url: str
    detail: str

    @property
    def meaning(self) -> Meaning:
        return meaning_of(self.outcome, self.reason)

    def __str__(self) -> str:
        role = "" if self.role == "page" else f" {self.role}"
        return f"{self.count:,}{role} {self.outcome} ({self.reason}), such as {self.url}: {self.detail}"


class Fill(BaseModel, defer_build=True):
    """For each column, the share of these records that have a value in it."""

    records: int
    rates: dict[str, float]


class RunReport(BaseModel):
    """What a run did. It is stored as run.json."""

    model_config = ConfigDict(title="Run report", defer_build=True)

    format_version: int = FORMAT_VERSION
    run_id: str
    name: str
    status: Literal["publishing", "published", "failed"]
    error: _WithPaths | None = None
    is_refused: bool = Field(False, description="It failed an expectation, and can be accepted.")
    started_at: datetime
    finished_at: datetime
    resumed: bool = Field(False, description="It continued an interrupted run.")
    reused: int = Field(0, description="Answers taken from that run, or from shards.")
    records: int
    non_empty_records: int
    distinct_records: int = Field(description="Non-empty records, counting pages with the same text once.")
    images: int
    counts: dict[Outcome, int] = Field(description="Lines of the ledger by outcome.")
    reasons: list[Reason]
    changes: dict[str, int] | None = Field(
        None, description="If incremental: records by `_change`, and pages or chunks removed."
    )
    data_version: str | None = Field(None, description="If incremental: changes only when the data changes.")
    since: Marks | None = Field(None, description="With `source.since`: where the next run starts.")
    columns: dict[str, str]
    column_paths: dict[str, str] = Field(
        {}, description="Where names are made from nested JSON or XML: the column of each path in a row."
    )
    fill_rates: dict[str, float] = Field(
        {},
        description="For each column, the share of this run's records that have a value. Stale records do "
        "not count.",
    )
    drift: list[str] = Field(description="How the columns that were found differ from those pinned.")
    notes: dict[str, str] = Field({}, description="Why a column that looks like numbers or dates is text.")
    repeated_blocks: list[str] = Field(
        [],
        description="With main_only: the start of some blocks that were removed because they repeat "
        "across a site.",
    )
    remarks: list[str] = Field(
        [], description="Pre-actions that failed, and what storing the records changed."
    )
    location: _WithPaths
    table: str | None = Field(None, description="The SQL table that holds the records, if one does.")
    owner: str | None = Field(None, description="What the table's column `_scraped_by` holds for this node.")
    partition: date | None = None
    format: FileFormat
    fingerprint: str = Field(description="Changes when you change a setting that affects the data.")
    baselines: dict[str, str] = Field({}, description="For recent fingerprints, the last run that published.")
    fill_baselines: dict[str, Fill] = Field(
        {},
        description="What the next run's columns are compared with: by host, and under an empty name for all.",
    )
    node: dict[str, Any]
    node_file: _WithPaths | None = Field(None, description="The file that the node was loaded from.")

    _dataset: Dataset | None = PrivateAttr(None)

    @property
    def dataset(self) -> Dataset:
        """The dataset that this run published to, with its earlier packages or other partitions."""
        if self._dataset is None:
            raise AttributeError("only a report that run() returned has a dataset")
        return self._dataset

    @property
    def ledger(self) -> str:
        """Where the ledger of this run is, until the next takes its place."""
        return f"{self.location}/{f'partitions/{self.partition}/' if self.partition else ''}urls.jsonl"

    @property
    def seconds(self) -> float:
        return (self.finished_at - self.started_at).total_seconds()

    @property
    def cut_off(self) -> dict[str, int]:
        """How many URLs each limit left out."""
        return {each.reason: each.count for each in self.reasons if each.meaning.summary == "limit"}

    @property
    def met_an_empty_list(self) -> bool:
        return any(each.meaning.is_empty_list for each in self.reasons)

    def losses(self) -> list[str]:
        """Why the data is incomplete, if it is."""
        lost = [str(each) for each in self.reasons if each.outcome == "failed" or each.reason in self.cut_off]
        stale = (self.changes or {}).get("stale")
        return lost or ([f"stale records: {stale:,}"] if stale else [])

    def warnings(self) -> list[str]:
        """What is not in the data, though the user may think that it is."""
        lines = [
            f"source.{'paging.' * (limit == 'max_pages')}{limit} left out {counted(count, 'URL')}"
            for limit, count in self.cut_off.items()
        ]
        lines += [str(each) for each in self.reasons if each.meaning.summary == "caveat"]
        lines += [f"{column} stays text: {why}" for column, why in self.notes.items()]
        if empty := self.records - self.non_empty_records:
            lines.append(f"empty records: {empty:,}; check the selectors")
        if stale := (self.changes or {}).get("stale"):
            lines.append(f"stale records: {stale:,}, whose pages failed or were not reached")
        return lines + self.remarks + [f"schema drift: {line}" for line in self.drift]
