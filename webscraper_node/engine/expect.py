"""`expect`: the checks that keep a bad result from replacing good data."""

from typing import NamedTuple

from webscraper_node.config.delivery import Expect
from webscraper_node.destinations.report import GONE, RunReport
from webscraper_node.values import Tally

_ANSWERED_BUT_NOT_KEPT = ("keep_urls", "duplicate", "no_table", "no_rows")


class Miss(NamedTuple):
    what: str
    accepting_setting: str


def misses(expect: Expect, report: RunReport, tallies: list[Tally], previous: RunReport | None) -> list[Miss]:
    found = []
    if expect.max_failed == 0 and report.counts["failed"]:
        return [Miss("a URL failed, and expect.max_failed is 0", "expect.max_failed=1")]
    if report.records < (least := 1 if expect.min_records is None else expect.min_records):
        what = f"{report.records:,} records, and expect.min_records is {least:,}"
        found.append(Miss(what, f"expect.min_records={report.records}"))
    if any(tally.reason == "max_pages" and tally.outcome == "failed" for tally in tallies):
        return [Miss("paging reached source.paging.max_pages", "source.paging.max_pages_ok=true")]
    pages = [tally for tally in tallies if tally.role == "page"]
    good = sum(t.lines for t in pages if t.outcome == "scraped" or t.reason in _ANSWERED_BUT_NOT_KEPT)
    bad = sum(t.lines for t in pages if t.outcome == "failed" and t.reason not in GONE)
    if bad and bad / (good + bad) > expect.max_failed:
        what = f"{bad:,} of {good + bad:,} pages failed, and expect.max_failed is {expect.max_failed:g}"
        found.append(Miss(what, "expect.max_failed=1"))
    if previous and previous.fingerprint == report.fingerprint:
        lost_sitemap = any(t.role == "sitemap" and t.outcome == "failed" for t in tallies)
        limits = {"max_shrink": expect.max_shrink}
        if bad or lost_sitemap:
            limits["max_shrink_on_failures"] = expect.max_shrink_on_failures
        found += filter(None, (_shrink(name, limit, previous, report) for name, limit in limits.items()))
    return found


def _shrink(setting: str, limit: float, previous: RunReport, report: RunReport) -> Miss | None:
    """Distinct records are checked too: a login or maintenance page at every URL is not empty."""
    for label, before, now in (
        ("non-empty records", previous.non_empty_records, report.non_empty_records),
        ("records with a text of their own", previous.distinct_records, report.distinct_records),
    ):
        if before and (before - now) / before > limit:
            what = f"the {label} fell from {before:,} to {now:,}, and expect.{setting} is {limit:g}"
            return Miss(what, f"expect.{setting}=1")
    return None


def explain(found: list[Miss], report: RunReport, ledger: str) -> str:
    return "\n".join(
        [
            f"Nothing was published: {'; '.join(miss.what for miss in found)}.",
            *(f"  {reason}" for reason in report.reasons[:3]),
            f"The ledger is at {ledger}",
            "To accept this result: --resume "
            + " ".join(f"--set {miss.accepting_setting}" for miss in found),
        ]
    )
