"""The one place that decides whether a URL belongs to the job."""

import copy
import fnmatch
import re
import sys
from collections import ChainMap
from collections.abc import Callable, Iterable, Iterator, MutableMapping, Sequence
from itertools import groupby
from typing import Protocol
from urllib.parse import unquote

from webscraper_node.config.traits import SourceTraits
from webscraper_node.model.values import (
    PageList,
    Problem,
    Rejection,
    Request,
    Role,
    SourceEvent,
    Task,
    skipped,
)
from webscraper_node.text.urls import PLAIN_URL, WEB_SCHEMES, normalize, site_of

MAX_URL_LENGTH = 8192
MAX_DEPTH = 10_000  # even without a limit, a calendar's "next month" has to end
LISTED_AT_ONCE = 50_000


class SeenNames(Protocol):
    def __contains__(self, name: str) -> bool: ...

    def first_time(self, name: str) -> bool: ...

    def first_times(self, names: Sequence[str]) -> list[bool]: ...

    def without_recent(self, names: Iterable[str]) -> Iterator[str]: ...


class Globs:
    """`*` matches anything, slashes too. `?` stands for itself, as it does in a URL."""

    def __init__(self, globs: Sequence[str]) -> None:
        self._patterns = [(glob, re.compile(fnmatch.translate(glob.replace("?", "[?]")))) for glob in globs]

    def __bool__(self) -> bool:
        return bool(self._patterns)

    def match(self, url: str) -> str | None:
        for glob, pattern in self._patterns:
            if pattern.match(url) or ("%" in url and pattern.match(unquote(url))):
                return glob
        return None


def _prefix_of(role: Role) -> str:
    return "" if role == "page" else f"{role} "


class Scope:
    def __init__(self, seen: SeenNames, source: SourceTraits, has_routes: bool) -> None:
        self.seen = seen
        self.first_time: Callable[[str], bool] = seen.first_time
        self._include = Globs(source.include_urls)
        self._exclude = Globs(source.exclude_urls)
        self._max_urls = source.max_urls
        self._max_depth = MAX_DEPTH if source.max_depth is None else source.max_depth
        self._same_site = source.stays_on_site
        self._has_routes = has_routes
        self._sites: MutableMapping[str, None] = {}
        self._pages = 0

    @property
    def room(self) -> int:
        """How many more pages `max_urls` allows."""
        return sys.maxsize if self._max_urls is None else self._max_urls - self._pages

    @property
    def site_count(self) -> int:
        return len(self._sites)

    def for_scout(self, seen: SeenNames) -> "Scope":
        """One with the same rules, in which nothing changes this one."""
        scope = copy.copy(self)
        scope.seen, scope._sites = seen, ChainMap({}, self._sites)
        scope.first_time = lambda name: seen.first_time(name) and name not in self.seen
        return scope

    def has_met(self, task: Task) -> bool:
        return _prefix_of(task.role) + task.request.url in self.seen

    def add_site(self, url: str) -> None:
        self._sites[site_of(url)] = None

    def page_of(self, url: str) -> str:
        """Without a browser, all the routes of a URL give the same page."""
        return url if self._has_routes or "#" not in url else url.partition("#")[0]

    def events(
        self,
        urls: Iterable[str],
        role: Role = "page",
        depth: int = 0,
        found_on: str | None = None,
    ) -> Iterator[SourceEvent]:
        """A task or a refusal for each URL that has not been met before."""
        prefix, pages = _prefix_of(role), list(urls)
        if "#" in "".join(pages):
            pages = list(map(self.page_of, pages))
        for name in self.seen.without_recent(map(prefix.__add__, pages) if prefix else pages):
            if self.first_time(name):
                yield self.admit(Task(Request(name.removeprefix(prefix)), role, depth, found_on))

    def listed(self, whole: PageList, is_start: bool = False, were_read: bool = False) -> Iterator[PageList]:
        """As `events`, for the many pages of a list or a sitemap. Those that `were_read` are valid web URLs."""
        for start in range(0, len(whole.urls), LISTED_AT_ONCE):
            pages = self._without_routes(whole.part(start, start + LISTED_AT_ONCE, None))
            yield from self.admit_all(pages.only(self.seen.first_times(pages.urls)), is_start, were_read)

    def admit_all(
        self, pages: PageList, is_start: bool = False, are_valid: bool = False
    ) -> Iterator[PageList]:
        """As `admit`, for many pages."""
        if not (pages := self._without_routes(pages)).urls:
            return iter(())
        needs_no_look = (
            not (self._include or self._exclude)
            and max(map(len, pages.urls)) <= MAX_URL_LENGTH
            and (are_valid or all(map(PLAIN_URL.fullmatch, pages.urls)))
        )
        like = Task(Request(""), found_on=pages.found_on[0])
        return self._up_to_limit(pages) if needs_no_look else self._judged(pages, like, is_start)

    def _without_routes(self, pages: PageList) -> PageList:
        has_any = "#" in "".join(pages.urls)
        return pages._replace(urls=list(map(self.page_of, pages.urls))) if has_any else pages

    def _judged(self, pages: PageList, like: Task, is_start: bool) -> Iterator[PageList]:
        end = 0
        for problem, run in groupby(
            self.malformed(like, url) or self.refusal(like, url, is_start) for url in pages.urls
        ):
            part = pages.part(end, end := end + len(list(run)), problem)
            yield from [part] if problem else self._up_to_limit(part)

    def _up_to_limit(self, pages: PageList) -> Iterator[PageList]:
        count = min(len(pages.urls), self.room)
        self._pages += count
        if count:
            yield pages.part(0, count, None)
        if count < len(pages.urls):
            yield pages.part(count, len(pages.urls), self._past_limit(Task(Request(""))))

    def admit(self, task: Task, is_start: bool = False) -> SourceEvent:
        if (url := self.page_of(task.request.url)) != task.request.url:
            task = task._replace(request=task.request._replace(url=url))
        problem = self.malformed(task, url) or self.refusal(task, url, is_start) or self._past_limit(task)
        if problem:
            return Rejection(task, problem)
        self._pages += task.role == "page"
        return task

    def refusal(self, task: Task, url: str, is_start: bool) -> Problem | None:
        """Why a task may not go to `url`, its own or one that it is redirected to."""
        if task.role in ("sitemap", "robots"):
            return None
        if task.role == "page" and task.depth and self._same_site and site_of(url) not in self._sites:
            return skipped("other_domain", "on another site; see source.same_domain")
        if self._exclude and (glob := self._exclude.match(url)):
            return skipped("exclude_urls", f"matches {glob} in source.exclude_urls")
        if self._include and task.role == "page" and not is_start and not self._include.match(url):
            return skipped("include_urls", "matches nothing in source.include_urls")
        return None

    def redirect_refusal(self, task: Task, url: str) -> Problem | None:
        # A URL that was chosen by name is wanted wherever it has moved, unless that place is excluded.
        return self.refusal(task, url, is_start=not task.depth)

    def malformed(self, task: Task, url: str) -> Problem | None:
        if task.role == "image" and url.startswith("data:"):
            return None
        if len(url) > MAX_URL_LENGTH:
            return skipped("invalid_url", f"longer than {MAX_URL_LENGTH} characters")
        if not PLAIN_URL.fullmatch(url) and normalize(url) != url:
            return skipped("invalid_url", "not a valid URL")
        if url.startswith(WEB_SCHEMES) or (url.startswith("file:") and (task.found_on is None or task.page)):
            return None
        return skipped("scheme", "only http and https are followed")

    def _past_limit(self, task: Task) -> Problem | None:
        if task.role != "page":
            return None
        if task.depth > self._max_depth:
            return skipped("depth", f"more than {self._max_depth} clicks from the start; see source.depth")
        if self.room <= 0:
            return skipped("max_urls", f"{self._max_urls} URLs were already queued; see source.max_urls")
        return None
