"""The full asset's checks. They only warn: what must stop a run belongs under `expect`."""

from collections.abc import Callable, Iterator

import dagster as dg

from webscraper_node.dagster.metadata import verbatim
from webscraper_node.destinations.report import RunReport

_DRIFT, _URLS = "schema_drift", "all_urls_scraped"


def check_specs(key: dg.AssetKey) -> list[dg.AssetCheckSpec]:
    return [
        dg.AssetCheckSpec(
            _DRIFT, asset=key, description="The columns match the pinned columns, if the node has any."
        ),
        dg.AssetCheckSpec(_URLS, asset=key, description="No URL failed, and no limit left any out."),
    ]


def check_results(reports: list[RunReport]) -> Iterator[dg.AssetCheckResult]:
    def lines(findings: Callable[[RunReport], list[str]]) -> list[str]:
        return [f"{r.partition}: {line}" if reports[1:] else line for r in reports for line in findings(r)]

    yield _result(_DRIFT, lines(lambda report: report.drift))
    yield _result(
        _URLS,
        lines(RunReport.losses),
        failed=sum(report.counts["failed"] for report in reports),
        cut_off=sum(sum(report.cut_off.values()) for report in reports),
    )


def _result(name: str, problems: list[str], **counts: int) -> dg.AssetCheckResult:
    return dg.AssetCheckResult(
        check_name=name,
        passed=not problems,
        severity=dg.AssetCheckSeverity.WARN,
        metadata={**counts, "findings": verbatim("\n".join(problems))} if problems else counts,
    )
