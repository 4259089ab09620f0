"""The full asset's checks. They only warn: what must stop a run belongs under `expect`."""

from collections.abc import Iterator

import dagster as dg

from webscraper_node.dagster.metadata import verbatim
from webscraper_node.destinations.report import RunReport

_DRIFT, _URLS = "schema_drift", "all_urls_scraped"


def check_specs(key: dg.AssetKey) -> list[dg.AssetCheckSpec]:
    return [
        dg.AssetCheckSpec(_DRIFT, asset=key, description="The columns found are those pinned, if any are."),
        dg.AssetCheckSpec(_URLS, asset=key, description="No URL failed, and no limit left any out."),
    ]


def check_results(report: RunReport) -> Iterator[dg.AssetCheckResult]:
    yield _result(_DRIFT, report.drift)
    yield _result(
        _URLS, report.losses(), failed=report.counts["failed"], cut_off=sum(report.cut_off.values())
    )


def _result(name: str, problems: list[str], **counts: int) -> dg.AssetCheckResult:
    return dg.AssetCheckResult(
        check_name=name,
        passed=not problems,
        severity=dg.AssetCheckSeverity.WARN,
        metadata={**counts, "findings": verbatim("\n".join(problems))} if problems else counts,
    )
