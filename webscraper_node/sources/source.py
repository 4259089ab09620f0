"""What every source is."""

from collections.abc import Callable, Iterable, Iterator
from typing import Any, NamedTuple, Protocol

from webscraper_node.fetch.policy.trust import Trust
from webscraper_node.model.values import (
    Extraction,
    Problem,
    Rejection,
    Request,
    Rows,
    SourceEvent,
    Task,
    skipped,
)
from webscraper_node.sources.inputs.url_list import Entry
from webscraper_node.sources.scope import Scope
from webscraper_node.text.secrets import Secrets

FirstTime = Callable[[str], bool]
ValueOfSince = Callable[
    [Callable[[Any], Request]], Any
]  # is given the way to make a first request from a value


class SourceContext(NamedTuple):
    """What a source is given beside its settings."""

    scope: Scope
    urls: Callable[[], Iterable[Entry]]
    parameters: Callable[[], Rows]
    is_users_own: bool  # those were not scraped, so the hosts in them are ones that the user named
    trust: Trust
    secrets: Secrets
    seen: Callable[[str], FirstTime]  # a set of names, kept on disk, for each purpose
    since: ValueOfSince | None = None

    def starts(self, expand: Callable[[Entry], Iterable[SourceEvent]]) -> Iterator[SourceEvent]:
        """What each listed URL leads to. Naming a host is what makes it trusted."""
        on_url = self.trust.name if self.is_users_own else self.trust.meet
        for entry in self.urls():
            if entry.kind == "other":
                task = Task(Request(entry.text), found_on=entry.place)
                yield Rejection(task, skipped("not_a_url", f"{entry.place} holds no URL"))
            else:
                on_url(entry.text.partition("#")[0])
                yield from expand(entry)


class Source(Protocol):
    def seeds(self) -> Iterator[SourceEvent]: ...

    def follow(self, task: Task, result: Extraction | Problem) -> Iterator[SourceEvent]:
        """Called for the tasks in the order that they were queued, whatever the order of their answers."""
        return iter(())
