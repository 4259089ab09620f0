"""`incremental: true`: the state that passes between runs, and what becomes of the pages that are missing."""

import sqlite3
from collections.abc import Iterator
from importlib.metadata import version

from webscraper_node.config.sections.columns import Column
from webscraper_node.destinations.publisher import Publisher
from webscraper_node.destinations.report import RunReport
from webscraper_node.engine.build.plan import Plan
from webscraper_node.engine.collect.loop import Handler
from webscraper_node.engine.incremental.changes import Changes
from webscraper_node.engine.incremental.revalidation import revalidating
from webscraper_node.errors import StorageError
from webscraper_node.journal.reader import JournalReader, TaskOutcome
from webscraper_node.journal.state import Listed, State
from webscraper_node.journal.workspace import Workspace
from webscraper_node.model.reasons import FORBIDDEN, LIMIT
from webscraper_node.model.values import Extraction, Request, Task, TaskResult, skipped
from webscraper_node.sources.recursive import KEPT_PAGES, lands_first
from webscraper_node.version import VERSION

_STALE = skipped("not_reached", "this run did not reach it")
_REMOVED = skipped("removed", "it is no longer found")


class Incremental:
    """Reads the last run's state, and writes this run's to `state_path`."""

    def __init__(self, plan: Plan, workspace: Workspace, destination: Publisher) -> None:
        self._source = plan.source
        self._workspace = workspace
        self._journal = workspace.journal
        self._reader = JournalReader(workspace.journal)
        self._stored_files = destination.stored_files()
        self._notes = {
            "settings": plan.target.fingerprint(),
            "source": plan.target.fingerprint("source"),
            "shape": plan.target.fingerprint("output", "images"),
            "extractor": " ".join([VERSION, *map(version, ("turbohtml", "trafilatura", "markdownify"))]),
        }
        self._earlier = _earlier_state(workspace, destination)
        self._is_same = {name: self._earlier.recall(name) == note for name, note in self._notes.items()}
        self._removed = 0
        self.unkept = 0  # records of pages that failed, which are not of today's shape
        self.state_path = workspace.folder / "scratch" / "state.sqlite"
        self._following = State(self.state_path, workspace.results.secrets)
        self.changes = Changes(
            self._earlier,
            self._following,
            self._reader,
            workspace.started_at,
            {name: plan.pins.get(name, Column()) for name in plan.destination.key},
            plan.output.record,
            plan.dropped,
        )

    def close(self) -> None:
        self._earlier.close()
        self._following.close()

    def revalidating(self, inner: Handler) -> Handler:
        paging = self._source.paging
        # A 304 speaks only for the body, and the next page or the total may be in a header.
        if not all(self._is_same.values()) or (paging and paging.reads_headers):
            return inner
        return revalidating(inner, self._known)

    def unreached(self) -> Iterator[Task]:
        """The pages of the last dataset that may still be there, and that this run has not asked for."""
        for listed, own, _, may_be_there in self._missing() if self._is_same["shape"] else ():
            if not may_be_there or listed.head != listed.key or (own and own.meaning != LIMIT):
                continue
            known, unmask = self._known(listed.task, listed.key), self._journal.results.secrets.unmask_like
            if (
                known
                and known.response
                and (url := unmask(listed.task.request.url, known.response.final_url))
            ):
                if own:
                    self._journal.forget(own.position)
                yield Task(Request(url), depth=listed.task.depth)

    def settle_the_missing(self) -> None:
        """Each page of the last dataset that gave no records is either stale or removed."""
        reader = self._reader
        for listed, own, head, may_be_there in self._missing():
            stale = self._stale_result(listed, own) if may_be_there else None
            if may_be_there and not self._is_same["shape"] and head and head.outcome == "failed":
                self.unkept += len(_read_in(self._known(listed.task, listed.key)).records)
            if own:
                position = own.position
            else:
                position = self._journal.skip(listed.task, _STALE if stale else _REMOVED)
                reader.set_key(position, listed.key)
            if stale:
                task = listed.task._replace(order=position)
                self._carry(task, stale, listed.key, head.position if head else position)
            reader.set_change(position, "stale" if stale else "removed")
            self._removed += not stale
        for task in reader.failed_images():
            self._carry_image(task)

    def conclude(self, report: RunReport) -> None:
        """Once the records have passed through `changes`: the counts for the report, and the state."""
        counts = self.changes.counts
        report.changes = {**counts, "removed": counts.get("removed", self._removed)}
        report.data_version = self.changes.data_version(report.columns)
        self._workspace.results.save()
        self._following.add_listing(self._reader.listing())
        self._following.absorb(self._workspace.results_path, only_read=True)
        for name, note in self._notes.items():
            self._following.note(name, note)

    def _missing(self) -> Iterator[tuple[Listed, TaskOutcome | None, TaskOutcome | None, bool]]:
        """Each with its own fate, that of its chain's first page, and whether it may still be there."""
        reader = self._reader
        reader.index_by_key()
        is_complete = not self._is_same["source"] or self._found_everything()
        for listed in self._earlier.listing():
            own = reader.outcome_of(listed.key)
            if own and own.is_kept:
                continue
            head = own if listed.head == listed.key else reader.outcome_of(listed.head)
            if head is None:
                may_be_there = not is_complete or reader.is_linked_from_stale_page(listed.task.request.url)
            else:
                may_be_there = not head.meaning.deletes and (
                    head.outcome == "failed" or self._is_same["source"]
                )
            known = self._known(listed.task, listed.key) if may_be_there and is_complete else None
            for link in _read_in(known).links:
                reader.note_link_of_stale_page(link)
            yield listed, own, head, may_be_there

    def _stale_result(self, listed: Listed, own: TaskOutcome | None) -> TaskResult | None:
        known = self._known(listed.task, listed.key) if self._is_same["shape"] else None
        if known and self._source.follows_links:
            # An answer that was read and then withdrawn has itself taken the page's addresses.
            was_withdrawn = own is not None and own.reason in ("unexpected_answer", "column_collapsed")
            is_first = lands_first(_read_in(known), self._journal.seen(KEPT_PAGES).first_time)
            return known if is_first or was_withdrawn else None
        return known

    def _found_everything(self) -> bool:
        """Whether a page that was not met can be said to be gone."""
        reason_counts = self._reader.reason_counts()
        if self._source.follows_links:
            return not any(
                t.role == "page" and not t.meaning.deletes and t.meaning != FORBIDDEN for t in reason_counts
            )
        return not any(
            t.role in ("sitemap", "robots") and (t.outcome == "failed" or not t.meaning.deletes)
            for t in reason_counts
        )

    def _known(self, task: Task, key: bytes | None = None) -> TaskResult | None:
        known = self._earlier.find(task, key)
        name = _read_in(known).file_name
        return None if name and name not in self._stored_files else known

    def _carry(self, task: Task, known: TaskResult, key: bytes | None = None, chain: int = 0) -> None:
        result, response = known.result, known.response
        assert isinstance(result, Extraction) and response  # a state holds no problems
        if not all(self._is_same.values()):  # it was made another way, so no later run may confirm it
            known = TaskResult(known.task._replace(lastmod=None), result, response._replace(headers={}))
        self._journal.keep(task, chain, result, self._journal.results.put(known, key, is_stale=True))
        for url in result.images:
            self._carry_image(Task(Request(url), "image"))

    def _carry_image(self, task: Task) -> None:
        is_there = self._reader.image(self._journal.results.secrets.mask(task.request.url))
        if not is_there and (known := self._known(task)):
            self._carry(task, known)


def _read_in(known: TaskResult | None) -> Extraction:
    return known.result if known and isinstance(known.result, Extraction) else Extraction()


def _earlier_state(workspace: Workspace, destination: Publisher) -> State:
    path = workspace.folder / "scratch" / "earlier.sqlite"
    try:
        destination.read_state(path)
        return State(path, workspace.results.secrets)
    except (StorageError, sqlite3.DatabaseError) as error:
        raise StorageError(
            f"{destination.state_location} cannot be read ({error}); if it is damaged, delete it to start over"
        ) from None
