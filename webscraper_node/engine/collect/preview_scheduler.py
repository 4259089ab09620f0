"""A preview's schedule: only what the sample needs, in rounds, so that a seed always gives the same."""

import random
from collections import Counter, deque
from collections.abc import Iterator
from math import ceil

from webscraper_node.config.sections.preview import Sample
from webscraper_node.journal.queue import Journal
from webscraper_node.model.records import Record
from webscraper_node.model.values import Extraction, Role, Task, TaskResult, skipped
from webscraper_node.text.urls import host_of

_SPARE_PAGES = 200  # for pages that are followed but not kept
_TOLERATED_FAILURES = 20
_RANDOM_SITEMAPS = 20
_LINKS_AT_ONCE = 1000
_RANDOM_RESPONSES = 5  # that a random sample of rows is drawn from, at least
_TRIES_PER_IMAGE = 10
_OVER_THE_SIZE = skipped(
    "max_image_kb", "too large for the preview, but a run downloads it; see preview.max_image_kb"
)


class PreviewScheduler:
    is_stopped = False

    def __init__(
        self, journal: Journal, settings: Sample, is_crawl: bool, is_paged: bool, gives_rows: bool
    ) -> None:
        self._is_paged = is_paged
        self._gives_rows = gives_rows
        self._journal = journal
        self._settings = settings
        self._random = random.Random(settings.seed) if settings.sampling == "random" else None
        self._explores = is_crawl and self._random is not None
        self._waiting: dict[Role, deque[int]] = {"page": deque(), "sitemap": deque(), "image": deque()}
        self._listed_up_to = 0
        self._round: list[TaskResult] = []
        self._running = 0
        self._images_of: dict[int, list[str]] = {}
        self._rounds = self._plan()
        self.image_names: list[str] = []
        self.unqueued: Counter[str] = Counter()  # by host: pages of sitemaps that no glob or limit has judged

    @property
    def has_read_every_sitemap(self) -> bool:
        return not self._waiting["sitemap"]

    def choose(self, records: list[Record]) -> list[Record]:
        """A response may hold more rows than the sample takes."""
        count = min(len(records), self._settings.max_records)
        if not self._random:
            return records[:count]
        return [records[index] for index in sorted(self._random.sample(range(len(records)), count))]

    def ready(self) -> list[Task]:
        if self._running:
            return []
        for position, role in self._journal.positions(self._listed_up_to):
            if self._is_paged and self._listed_up_to and role == "page":
                self._waiting[role].appendleft(position)  # a next page comes before the next URL
            else:
                self._waiting["sitemap" if role == "robots" else role].append(position)
        self._listed_up_to = self._journal.last_position
        tasks = next(self._rounds, [])
        self._round, self._running = [], len(tasks)
        return tasks

    def ended(self, done: TaskResult) -> None:
        self._round.append(done)
        self._running -= 1
        if isinstance(done.result, Extraction):
            self._images_of[done.task.order] = list(done.result.images)

    def settled(self) -> Iterator[TaskResult]:
        for done in sorted(self._round, key=lambda each: each.task.order) if not self._running else ():
            if done.task.role == "sitemap" and isinstance(done.result, Extraction) and not self._random:
                yield from self._only_the_start(done, done.result)
            elif done.task.role != "image":
                yield done

    def _only_the_start(self, done: TaskResult, sitemap: Extraction) -> Iterator[TaskResult]:
        """Queueing all of a large sitemap would take longer than the rest of the preview."""
        journal, links = self._journal, sitemap.links
        for start in range(0, len(links) or 1, _LINKS_AT_ONCE):
            if start and journal.queued - journal.visited > self._settings.max_records + _SPARE_PAGES:
                self.unqueued.update(map(host_of, links[start:]))
                return
            yield done._replace(
                result=sitemap._replace(links=links[start : start + _LINKS_AT_ONCE], lastmods=())
            )

    def _plan(self) -> Iterator[list[Task]]:
        read = 0
        while self._random and self._waiting["sitemap"] and read < _RANDOM_SITEMAPS:
            yield (tasks := self._take("sitemap", _RANDOM_SITEMAPS - read))
            read += len(tasks)
        yield from self._page_rounds()
        if self._explores and self._random and not self._gives_rows:
            fetched = self._journal.positions_with_records()
            for position in self._random.sample(fetched, max(0, len(fetched) - self._settings.max_records)):
                self._journal.withdraw(position, skipped("not_sampled", "fetched only for its links"))
        yield from self._image_rounds()

    def _page_rounds(self) -> Iterator[list[Task]]:
        # A random crawl goes a few pages at a time, so that deeper links get their chance too.
        wanted = self._settings.max_records * (2 if self._explores else 1)
        per_round = 1 if self._is_paged else ceil(wanted / 4) if self._explores else wanted
        journal = self._journal
        while journal.visited < wanted + _SPARE_PAGES and journal.failures < wanted + _TOLERATED_FAILURES:
            missing = wanted - journal.record_count
            if self._gives_rows:  # how many responses that takes shows only after the first
                answered = len(journal.positions_with_records())
                missing = (
                    ceil(missing * answered / journal.record_count) if answered else 1 + journal.visited // 2
                )
                missing = max(missing, min(wanted, _RANDOM_RESPONSES) - answered if self._random else 0)
            if missing <= 0 or not (
                tasks := self._take("page", min(missing, per_round)) or self._take("sitemap", 1)
            ):
                return
            yield tasks

    def _image_rounds(self) -> Iterator[list[Task]]:
        shown = {
            url for position in self._journal.positions_with_records() for url in self._images_of[position]
        }
        tasks = [
            task for task in map(self._journal.task, self._waiting["image"]) if task.request.url in shown
        ]
        kept = self.image_names
        room = self._settings.max_image_kb * 1024
        for task in tasks[: self._settings.image_count * _TRIES_PER_IMAGE]:
            if len(kept) == self._settings.image_count:
                return
            yield [task]
            _, result, response, _ = self._round[0]
            name = result.file_name if isinstance(result, Extraction) else None
            if not (name and response) or name in kept:
                continue
            if len(response.body) > room:
                self._journal.withdraw(task.order, _OVER_THE_SIZE)
            else:
                kept.append(name)
                room -= len(response.body)

    def _take(self, role: Role, count: int) -> list[Task]:
        waiting = self._waiting[role]
        positions = []
        for _ in range(min(count, len(waiting))):
            if self._random:
                waiting.rotate(-self._random.randrange(len(waiting)))
            positions.append(waiting.popleft())
        return [self._journal.task(position) for position in sorted(positions)]
