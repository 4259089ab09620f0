"""What the parts of paging share."""

from typing import Protocol

from webscraper_node.model.reasons import meaning_of
from webscraper_node.model.values import (
    BrokenChain,
    Extraction,
    LedgerNote,
    PagePosition,
    Problem,
    Request,
    Task,
    failed,
)

ROUND = 5  # the size of a full page is most often a multiple of this


class EarlierPaging(Protocol):
    """How the last run with the same settings went."""

    def records_of(self, task: Task) -> int: ...

    def page_after(self, task: Task) -> str | None:
        """The URL of the next page, if that gave records."""

    def ended_otherwise(self, task: Task, why: str) -> bool:
        """It found an end of the pages on this host, and none for this cause."""

    def knew_the_pager(self, task: Task) -> bool:
        """It read this page without a warning of a missing link."""

    def count_was_right(self, task: Task) -> bool | None:
        """Whether this host gave as many rows as its answers counted. None if that is not known."""


def following_task(task: Task, page: PagePosition, request: Request) -> Task:
    page = page._replace(number=page.number + 1)
    return Task(request, "page", task.depth, task.request.url, task.parameters, page=page)


def row_count(result: Extraction | Problem) -> int:
    """The rows as the site counts them."""
    if isinstance(result, Problem) or result.text_hash is None:
        return 0
    return result.parents or len(result.records)


def row_texts(result: Extraction) -> list[str]:
    return [repr([record.get(name) for name in result.names]) for record in result.records]


def last_note(task: Task, result: Extraction, why: str, reason: str = "last_page") -> LedgerNote:
    """A ledger line has one reason, and what was left out of the page matters more than one that is no warning."""
    own, *details = result.note or [reason]
    is_warning = meaning_of("scraped", reason).summary
    return LedgerNote(task, reason if is_warning else own, ". ".join([*details, why]))


def broken_at(page: PagePosition, cause: Problem) -> BrokenChain:
    return BrokenChain(page.chain, chain_failure(page.number, cause))


def chain_failure(number: int, cause: Problem) -> Problem:
    detail = f"page {number} gave {cause.reason}, so none of these pages is kept: {cause.detail}"
    return failed("paging_failed", detail, transient=cause.transient)
