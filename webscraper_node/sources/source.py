"""What every source is."""

from collections.abc import Callable, Iterable, Iterator
from itertools import groupby, islice
from operator import attrgetter
from pathlib import Path
from typing import Any, NamedTuple, Protocol

from webscraper_node.fetch.policy.trust import Trust
from webscraper_node.model.values import (
    Extraction,
    PageList,
    Problem,
    Rejection,
    Request,
    Rows,
    SourceEvent,
    Task,
    failed,
    skipped,
)
from webscraper_node.sources.inputs.url_list import Entry, Kind
from webscraper_node.sources.scope import LISTED_AT_ONCE, Scope
from webscraper_node.text.secrets import Secrets
from webscraper_node.text.urls import roots_of

FirstTime = Callable[[str], bool]
ValueOfSince = Callable[
    [Callable[[Any], Request]], Any
]  # is given the way to make a first request from a value


class Listed(NamedTuple):
    """Entries of one kind that follow one another."""

    pages: PageList
    kind: Kind

    @property
    def were_read(self) -> bool:
        """From a file or a table, which give only valid web URLs."""
        return self.pages.found_on[0] is not None


class SourceContext(NamedTuple):
    """What a source is given beside its settings."""

    scope: Scope
    urls: Callable[[], Iterable[Entry]]
    parameters: Callable[[], Rows]
    is_users_own: bool  # those were not scraped, so the hosts in them are ones that the user named
    trust: Trust
    secrets: Secrets
    seen: Callable[[str], FirstTime]  # a set of names, kept on disk, for each purpose
    folder: Path  # where a relative `file:` URL starts
    since: ValueOfSince | None = None

    def starts(self, expand: Callable[[Listed], Iterable[SourceEvent]]) -> Iterator[SourceEvent]:
        """What the listed URLs lead to. Naming a host is what makes it trusted."""
        on_url = self.trust.name if self.is_users_own else self.trust.meet
        for kind, entries in groupby(self.urls(), attrgetter("kind")):
            while part := list(islice(entries, LISTED_AT_ONCE)):
                texts, places = [entry[0] for entry in part], [entry[1] for entry in part]
                if kind in ("other", "unclear"):
                    for text, place in zip(texts, places, strict=True):
                        yield Rejection(Task(Request(text), found_on=place), _not_listed(kind, place))
                else:
                    for root in set(roots_of(texts)):
                        on_url(root.partition("#")[0])
                    yield from expand(Listed(PageList(texts, places, [None] * len(part)), kind))


def _not_listed(kind: Kind, place: str | None) -> Problem:
    if kind == "other":
        return skipped("not_a_url", f"{place} holds no URL")
    return failed(
        "invalid_url",
        f"{place} has a space, which may be in the URL or before a label; put the URL in quotes",
    )


class Source(Protocol):
    def seeds(self) -> Iterator[SourceEvent]: ...

    def follow(self, task: Task, result: Extraction | Problem) -> Iterator[SourceEvent]:
        """Called for the tasks in the order that they were queued, whatever the order of their answers."""
        return iter(())
