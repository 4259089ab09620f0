"""A node's recent runs, with each column's fill rate."""

import re
from collections.abc import Sequence

from webscraper_node.designer.views.records import grid
from webscraper_node.destinations.report import RunReport

_RUNS = 50


def outcome_of(report: RunReport) -> str:
    if report.status != "failed":
        return "Materialized"
    return "Stopped" if was_stopped(report) else "Refused" if report.is_refused else "Failed"


def was_stopped(report: RunReport) -> bool:
    """By Ctrl-C, or by Dagster."""
    return bool(re.fullmatch(r"stopped by \w*Interrupt\w*", report.error or ""))


def tone_of(report: RunReport) -> str:
    return "good" if report.status != "failed" else "warn" if was_stopped(report) else "bad"


def show_history(reports: Sequence[RunReport]) -> None:
    rows = [
        {
            "Ended (UTC)": f"{report.finished_at:%Y-%m-%d %H:%M:%S}",
            **({"Partition": str(report.partition)} if report.partition else {}),
            "Outcome": outcome_of(report),
            "Records": f"{report.records:,}",
            "Failed URLs": f"{report.counts.get('failed', 0):,}",
            "Seconds": f"{report.seconds:.1f}",
        }
        | {f"{name} filled": _percent(rate) for name, rate in report.fill_rates.items() if name[:1] != "_"}
        for report in reports[:_RUNS]
    ]
    grid(rows, dict.fromkeys(name for row in rows for name in row))


def _percent(rate: float) -> str:
    """Only a full column shows as 100%."""
    return f"{rate if rate == 1 else min(rate, 0.99):.0%}"
