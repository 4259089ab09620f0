"""What a step tells Dagster's run log."""

import time
from collections.abc import Iterator
from contextlib import contextmanager

import dagster as dg

from webscraper_node.dagster import metadata
from webscraper_node.destinations.report import RunReport
from webscraper_node.engine.pipeline import OnProgress, Progress
from webscraper_node.errors import ConfigError, RefusedError, WebScraperError

# Each line is a row in Dagster's database, so they come less often as a run goes on.
_FIRST_PAUSE_S, _LONGEST_PAUSE_S = 1.0, 15.0


def progress_to(log: dg.DagsterLogManager) -> OnProgress:
    pause = _FIRST_PAUSE_S
    due = time.monotonic() + pause

    def report(now: Progress) -> None:
        nonlocal due, pause
        if time.monotonic() >= due:
            pause = min(pause * 1.5, _LONGEST_PAUSE_S)
            due = time.monotonic() + pause
            log.info(
                f"{now.stage.capitalize()}: {now.visited:,} of {now.queued:,} URLs "
                f"(records: {now.records:,}, failed: {now.failures:,})"
            )

    return report


def log_warnings(log: dg.DagsterLogManager, report: RunReport) -> None:
    for line in (*(str(each) for each in report.reasons if each.outcome == "failed"), *report.warnings()):
        log.warning(line)
    if report.resumed:
        log.info(f"Resumed run {report.run_id}, and reused {report.reused:,} of its answers")


@contextmanager
def errors_as_failures() -> Iterator[None]:
    try:
        yield
    except RefusedError as error:
        message = error.with_step("launch the run again with `accept: true` in the Launchpad")
        raise dg.Failure(
            message, metadata.of_fill_rates((error.report or {}).get("fill_rates", {}))
        ) from None
    except WebScraperError as error:
        raise dg.Failure(str(error), allow_retries=not isinstance(error, ConfigError)) from None
