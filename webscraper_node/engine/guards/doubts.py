"""Answers that only look like success. No page shows that alone: it takes the other pages, or the last run."""

import re
from collections.abc import Collection

from webscraper_node.destinations.baseline import Baseline
from webscraper_node.engine.build.plan import Plan
from webscraper_node.engine.finish.batching import PARAMETER_PREFIX
from webscraper_node.extract.checks.error_json import is_envelope, is_message
from webscraper_node.extract.checks.error_pages import FULL_SIZE, KEEP_SUCH_ANSWERS
from webscraper_node.extract.rows.records import RESERVED_NAMES
from webscraper_node.journal.answers import Answer, Answers
from webscraper_node.journal.queue import Journal
from webscraper_node.model.reasons import FORBIDDEN, UNREADABLE, meaning_of
from webscraper_node.model.values import BrokenChain, LedgerNote, Problem, failed, unexpected
from webscraper_node.sources.paging.chains import chain_failure
from webscraper_node.text.criteria import squashed
from webscraper_node.text.excerpts import excerpt
from webscraper_node.text.urls import host_of, path_of, site_of

_SINGLE_PAGES = {"no_next_link": "page 1 names no next page", "same_page": "page 2 repeats page 1"}
_MANY_URLS = 5
_MANY_THAT_DIFFERED = 3
_A_MESSAGES_KEYS = 4
_HOME = re.compile(
    r"(?:[a-z]{2}(?:[-_][a-z]{2})?(?:/|$))?(?:(?:index|default|home|start|main)(?:\.\w+)?/?|page/1/?)?", re.I
)
_FILE = re.compile(r"\.(?!html?$|php$|aspx?$)\w{2,5}$")
_A_NOTICES_SIZE = 500
_SHRUNKEN = "it was a full page, and now has a few lines and none of its links"
_LAST_TIME = "it gave records in the last run"


class Doubts:
    def __init__(self, plan: Plan, journal: Journal, baseline: Baseline) -> None:
        self._plan = plan
        self._journal = journal
        self._answers = Answers(journal)
        self._baseline = baseline
        self._is_crawl = plan.source.follows_links
        self._is_listed = plan.source.finds_pages_by in ("list", "template")
        self.records_at_stake = 0  # of the URLs that failed only by comparison with the last run

    def judge(self) -> None:
        """Turns each doubtful answer into a failure."""
        if self._plan.context.doubts_answers:
            self._judge_redirects()
            self._judge_short_texts()
            self._judge_the_shrunken()
            self._judge_layouts()
            self._judge_the_lacking()
        self._judge_the_forbidden()
        self._excuse_single_pages()
        self._journal.names = dict.fromkeys(name for names in self._answers.layouts() for name in names)

    def fail_host(self, host: str, problem: Problem) -> None:
        for answer in self._answers.on_host(host):
            self._fail(answer, problem)

    def _judge_the_lacking(self) -> None:
        has_good_neighbours = self._is_listed and self._answers.any_gave_records()
        for answer in self._answers.meaning(lambda meaning: meaning.is_lacking):
            is_other_file = meaning_of(answer.outcome, answer.reason) == UNREADABLE and (
                answer.reason != "content_type" or _FILE.search(path_of(answer.task.request.url))
            )
            is_blank_page = answer.reason == "empty_record" and not self._plan.output.picks_parts
            if has_good_neighbours and not (is_other_file or is_blank_page):
                self._fail(answer, unexpected(f"other listed URLs gave records, but here {answer.detail}"))
            elif records := self._baseline.records_of(answer.task):
                self._fail(answer, unexpected(f"{_LAST_TIME}, but now {answer.detail}"), records)

    def _judge_the_forbidden(self) -> None:
        for answer in self._answers.meaning(lambda meaning: meaning == FORBIDDEN):
            if self._baseline.records_of(answer.task):
                self._fail(answer, failed(answer.reason or "", f"{_LAST_TIME}, but now {answer.detail}"))

    def _judge_redirects(self) -> None:
        for answer in self._answers.redirected():
            url, final_url = answer.task.request.url, answer.final_url or ""
            leads_home = site_of(url) == site_of(final_url) and _is_home(final_url) and "?" not in final_url
            if _is_home(url) or not leads_home:
                continue
            problem = unexpected(f"it leads to the home page, {final_url}. {KEEP_SUCH_ANSWERS}")
            earlier = self._baseline.line_of(answer.task)
            if not self._is_crawl:
                self._fail(answer, problem)
            elif earlier and earlier.records and not _is_home(earlier.final_url or url):  # as /logout does
                self._fail(answer, problem, earlier.records)

    def _judge_short_texts(self) -> None:
        earlier = self._baseline.report
        all_differed = bool(earlier and earlier.distinct_records == earlier.non_empty_records)
        # A site with copies, such as the versions of a manual, repeats several short pages, each under its own name.
        first_named, has_copies = list[Answer](), False
        for group in self._answers.with_one_short_text(_MANY_THAT_DIFFERED):
            if not _has_one_name(group):
                self._judge_one_text(group, all_differed)
            elif not first_named:
                first_named = group
            else:
                has_copies = True
                self._judge_one_text(group, all_differed, is_copied=True)
        self._judge_one_text(first_named, all_differed, is_copied=has_copies)

    def _judge_one_text(self, group: list[Answer], all_differed: bool, is_copied: bool = False) -> None:
        known = [answer for answer in group if self._baseline.records_of(answer.task)]
        given = [answer for answer in group if answer.records]
        # In a crawl, a page's links to itself in another order are no sign of anything.
        places = {
            each.task.request.url.partition("?")[0] if self._is_crawl else each.task.order for each in given
        }
        is_common = len(places) >= _MANY_URLS and not is_copied
        if is_common or (all_differed and len(known) >= _MANY_THAT_DIFFERED):
            problem = unexpected(f"{len(group):,} URLs gave the same short page. {KEEP_SUCH_ANSWERS}")
            for answer in {each.task.order: each for each in (*given * is_common, *known)}.values():
                self._fail(answer, problem, 0 if is_common else self._baseline.records_of(answer.task))

    def _judge_the_shrunken(self) -> None:
        """A notice in any language: a full page has become a few lines, without its links."""
        if not self._baseline.report:
            return
        for answer in self._answers.no_larger_than(_A_NOTICES_SIZE, self._plan.output.picks_parts):
            if not (earlier := self._baseline.line_of(answer.task)):
                continue
            least = max(FULL_SIZE, 2 * (answer.short_size or 0))
            was_full = earlier.records and (earlier.short_size is None or earlier.short_size >= least)
            if was_full or _SHRUNKEN in (earlier.failure or ""):
                self._fail(
                    answer, unexpected(f"{_SHRUNKEN}. If that is right, accept a run"), earlier.records
                )

    def _judge_layouts(self) -> None:
        """An answer with none of the usual columns is a message, or some other table."""
        if not (layouts := self._answers.layouts()):
            return
        sample = next(self._answers.with_layout(next(iter(layouts))), None)
        earlier = self._earlier_columns((sample and sample.task.parameters) or ())
        data = [names for names in layouts if not is_message(names)]
        commonest = max(data, key=lambda names: (len(names) * layouts[names], len(names)), default=())
        usual = earlier or _data_names(commonest)
        is_one_api = self._plan.source.finds_pages_by == "template"
        for names in layouts:
            if not usual or not usual.isdisjoint(map(squashed, names)):
                continue
            is_small = len(names) <= _A_MESSAGES_KEYS and bool(earlier or len(names) < len(commonest))
            problem = unexpected(f"it has none of the usual columns; it has {excerpt(', '.join(names), 200)}")
            is_beside_data = bool(data) and commonest != names
            may_be_message = is_beside_data and (is_message(names) or (is_one_api and is_small))
            for answer in self._answers.with_layout(names):
                if may_be_message and answer.records <= 1:
                    self._fail(answer, problem)
                elif earlier and (records := self._baseline.records_of(answer.task)):
                    self._fail(answer, problem, records)

    def _earlier_columns(self, parameters: Collection[str]) -> set[str]:
        """Those that came from the answers."""
        report, pins = self._baseline.report, self._plan.pins
        if not (report and report.records) or self._plan.expect.max_fill_drop == 1:
            return set()
        names = {pins[name].from_ or name if name in pins else name for name in report.columns}
        given = {PARAMETER_PREFIX + name if PARAMETER_PREFIX + name in names else name for name in parameters}
        return _data_names(names - given - RESERVED_NAMES)

    def _excuse_single_pages(self) -> None:
        """Where another list of the host has a second page, the pager works, and this list is just short."""
        alone = [
            (answer, why)
            for reason, why in _SINGLE_PAGES.items()
            for answer in self._answers.with_reason(reason)
        ]
        is_increment = bool(self._plan.source.since and self._baseline.report)
        hosts = self._answers.hosts_with_second_pages() if alone else set()
        self._journal.add(
            LedgerNote(answer.task, "last_page", why)
            for answer, why in alone
            if is_increment or host_of(answer.task.request.url) in hosts
        )

    def _fail(self, answer: Answer, problem: Problem, records_at_stake: int = 0) -> None:
        self.records_at_stake += records_at_stake
        if page := answer.task.page:
            chain = page.chain or answer.task.order
            self._journal.add([BrokenChain(chain, chain_failure(page.number, problem))])
        self._journal.withdraw(answer.task.order, problem)


def _has_one_name(answers: list[Answer]) -> bool:
    """Whether the URLs differ in their folders, and end alike."""
    paths = {path_of(answer.task.request.url).rstrip("/") for answer in answers}
    return len(paths) == len(answers) and len({path.rpartition("/")[2] for path in paths}) == 1


def _data_names(names: Collection[str]) -> set[str]:
    return set(map(squashed, [name for name in names if not is_envelope(name)] or names))


def _is_home(url: str) -> bool:
    return bool(_HOME.fullmatch(path_of(url))) and "#" not in url
