"""`expect`: the checks that keep a bad result from replacing good data."""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

from webscraper_node.config.sections.expect import Expect
from webscraper_node.destinations.report import ALL_HOSTS, Fill, RunReport
from webscraper_node.engine.guards.health import FEW_RECORDS, collapsed_hosts, collapses
from webscraper_node.errors import RefusedError
from webscraper_node.model.values import ReasonCount
from webscraper_node.text.plurals import counted

_REPAIR = (
    "If the site was redesigned, `webscraper repair NODE` finds new selectors from the published values."
)


class Miss(NamedTuple):
    what: str
    cost: str = ""  # of accepting it, apart from the records that are missing


def missed_counts(
    expect: Expect,
    report: RunReport,
    reason_counts: list[ReasonCount],
    baseline: RunReport | None,
    has_new_failures: bool,
    are_failures_accepted: bool,
) -> list[Miss]:
    """`baseline` is the run to measure shrinking against."""
    if expect.max_failed == 0 and report.counts["failed"]:
        return [Miss("a URL failed, and expect.max_failed is 0")]
    if fatal := [each for each in report.reasons if each.meaning.counts_as == "fatal"]:
        return [Miss(f"{each.url} gave {each.reason}: {each.detail}") for each in fatal]
    found = list(_too_few(expect, report, baseline))
    if not (are_failures_accepted and report.non_empty_records):
        found += _too_many_failed(expect, reason_counts)
    if baseline:
        is_own_limit = expect.max_shrink < Expect.model_fields["max_shrink"].default
        limits = {"max_shrink": (expect.max_shrink, 1 if is_own_limit else FEW_RECORDS)}
        if has_new_failures:
            limits["max_shrink_on_failures"] = (expect.max_shrink_on_failures, 1)
        shrinks = (_shrink(name, *limit, baseline, report) for name, limit in limits.items())
        found += list(filter(None, shrinks))[:1]
    return found


def missed_fills(
    expect: Expect, before: Mapping[str, Fill], now: Mapping[str, Fill], figures: Fill | None
) -> list[Miss]:
    if not (whole := now.get(ALL_HOSTS)):
        return []
    limit = f"expect.max_fill_drop is {expect.max_fill_drop:g}"
    places = [("", each) for each in collapses(before.get(ALL_HOSTS), whole, expect.max_fill_drop)] or [
        (f"on {host}, ", each) for host, each in collapsed_hosts(before, now, expect.max_fill_drop).items()
    ]
    found = [
        Miss(
            f"{where}{each}, and {limit}",
            f"leave {each.column} empty in {counted(each.records, 'more record')}",
        )
        for where, each in places[:10]
    ]
    if figures and not found:
        found = [
            Miss(
                f"the column {each.column} had a number or a date in {each.before:.0%} of the records, and now has in {each.now:.0%}, and {limit}",
                f"put words in their place in {counted(each.records, 'record')}",
            )
            for each in collapses(before.get(ALL_HOSTS), figures, expect.max_fill_drop)
            if each.column in figures.rates
        ]
    for column, least in expect.filled.items():
        if (rate := whole.rates.get(column, 0)) < least:
            how = f"is filled in {rate:.1%} of the records" if column in whole.rates else "is not there"
            found.append(Miss(f"the column {column} {how}, and expect.filled.{column} is {least:g}"))
    return found


def _too_few(expect: Expect, report: RunReport, baseline: RunReport | None) -> Iterator[Miss]:
    if expect.min_records is not None:
        if report.records < expect.min_records:
            yield Miss(
                f"{counted(report.records, 'record')}, and expect.min_records is {expect.min_records:,}"
            )
    elif not (report.non_empty_records or report.met_an_empty_list):
        was_accepted = baseline and not (baseline.non_empty_records or baseline.met_an_empty_list)
        if not was_accepted:
            yield Miss("the run found no data (see expect.min_records)")


def _too_many_failed(expect: Expect, reason_counts: list[ReasonCount]) -> Iterator[Miss]:
    good, bad = (
        sum(t.lines for t in reason_counts if t.role == "page" and t.meaning.counts_as == side)
        for side in ("answer", "failure")
    )
    if bad and bad / (good + bad) > expect.max_failed:
        yield Miss(f"{bad:,} of {good + bad:,} pages failed, and expect.max_failed is {expect.max_failed:g}")


def _shrink(setting: str, limit: float, least: int, baseline: RunReport, report: RunReport) -> Miss | None:
    """Distinct records are checked too: a login or maintenance page at every URL is not empty."""
    for label, before, now in (
        ("non-empty records", baseline.non_empty_records, report.non_empty_records),
        ("records with different text", baseline.distinct_records, report.distinct_records),
    ):
        if before >= least and (before - now) / before > limit:
            what = f"the {label} fell from {before:,} to {now:,}, and expect.{setting} is {limit:g}"
            if report.node["destination"]["mode"] == "merge" and not report.counts["failed"]:
                what += " (if the source gives only the rows that changed, use destination.mode: upsert)"
            return Miss(what)
    return None


def refusal(
    found: list[Miss], report: RunReport, published: RunReport | None, deleted: int, ledger: str
) -> RefusedError:
    """`deleted` is how many of the published records would go."""
    if published is None:
        still = f"No run has published {'this partition' if report.partition else 'here'} before."
    elif published.node["destination"]["mode"] == "append" and not published.partition:
        still = f"All earlier packages are still published, the last of {published.finished_at:%Y-%m-%d %H:%M} UTC."
    elif published.node["destination"]["mode"] in ("upsert", "history"):
        still = f"The table is as the run of {published.finished_at:%Y-%m-%d %H:%M} UTC left it."
    else:
        still = f"Still published: the {counted(published.records, 'record')} of {published.finished_at:%Y-%m-%d %H:%M} UTC."
    verb = "close" if report.node["destination"]["mode"] == "history" else "delete"
    costs = [f"{verb} at least {counted(deleted, 'record')}"] * bool(deleted) + [
        m.cost for m in found if m.cost
    ]
    return RefusedError(
        "\n".join(
            [
                f"Nothing was published: {'; '.join(miss.what for miss in found)}.",
                *(f"  {reason}" for reason in report.reasons[:3]),
                f"The ledger is at {ledger}",
                still,
                f"Accepting this result would {', and '.join(costs) or 'delete no record'}.",
                *[_REPAIR] * (published is not None and report.node["output"]["format"] == "fields"),
            ]
        )
    )
