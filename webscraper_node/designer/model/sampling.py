"""Previews of a node while it is edited. The responses of one serve the next."""

import random
import threading
from functools import partial
from typing import Any

from webscraper_node.config.node import Node
from webscraper_node.connections.catalog import Connections
from webscraper_node.engine.collect.response_cache import ResponseCache
from webscraper_node.engine.pipeline import Progress
from webscraper_node.engine.preview import Preview, preview
from webscraper_node.model.values import LedgerLine


class Cancelled(Exception):
    """The user, or a newer preview, has stopped this one."""


class Attempt:
    """One preview. It is taken on a thread, and watched and cancelled from another."""

    def __init__(self) -> None:
        self.progress: Progress | None = None
        self.cancelled = threading.Event()

    def note(self, progress: Progress) -> None:
        self.progress = progress
        if self.cancelled.is_set():
            raise Cancelled


class Sampling:
    """Everything since the user last asked for a preview."""

    def __init__(self, node: Node) -> None:
        self.cache = ResponseCache()
        self.second_page: LedgerLine | None = None
        self._requests = _requests(node)
        self._seed = random.randrange(2**31)  # so that a redrawn random sample is of the same pages

    def covers(self, node: Node) -> bool:
        return _requests(node) == self._requests

    def take(self, node: Node, connections: Connections, attempt: Attempt) -> Preview:
        if node.preview.seed is None:
            node = node.model_copy(update={"preview": node.preview.model_copy(update={"seed": self._seed})})
        take = partial(preview, on_progress=attempt.note, connections=connections, cache=self.cache)
        sample = further = take(node)
        first = next((line.records for line in sample.ledger if line.records), None)
        if node.source.traits().paging and first and not _second_page(sample):
            one_more = node.preview.model_copy(update={"max_records": first + 1, "sampling": "top_n"})
            further = take(node.model_copy(update={"preview": one_more}))
        self.second_page = _second_page(further)
        return sample


def _second_page(sample: Preview) -> LedgerLine | None:
    return next((line for line in sample.ledger if line.page == 2), None)


def drawn_from(node: Node) -> list[Any]:
    """The settings that a preview can follow by itself."""
    return [node.output, node.images, node.columns, node.preview]


def _requests(node: Node) -> list[Any]:
    settings = node.settings()
    return [settings.get(name) for name in ("source", "http", "browser")]
