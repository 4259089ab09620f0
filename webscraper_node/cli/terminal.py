"""What the commands print. Scraped text is never read as markup, and cannot send control codes."""

import json
import re
import shutil
import sys
import textwrap
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import typer

from webscraper_node.text.plurals import counted

if TYPE_CHECKING:
    from webscraper_node.destinations.report import Reason, RunReport
    from webscraper_node.engine.pipeline import OnProgress, Progress
    from webscraper_node.engine.preview import Preview

_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")
_NOT_ASCII = re.compile(r"[^\x00-\x7e]+")
_MAX_REASONS = 8
_CONTENT_LINES, _CONTENT_CHARACTERS = 8, 600


def _safe(text: str) -> str:
    encoding = sys.stdout.encoding or "utf-8"
    return _CONTROL.sub("\ufffd", text).encode(encoding, "replace").decode(encoding)


def say(text: str, **style: Any) -> None:
    typer.secho(_safe(text), **style)


def show_error(text: str) -> None:
    say(text, fg="red", err=True)


def as_ascii(json_text: str) -> str:
    """Escaped, it suits any terminal and can control none."""
    return _NOT_ASCII.sub(lambda match: json.dumps(match[0])[1:-1], json_text)


def print_json(value: Any) -> None:
    from webscraper_node.columns.convert import to_json

    print(as_ascii(to_json(value)))


def show_grid(
    names: Sequence[str], rows: Sequence[Sequence[str]], room: int | None = None, indent: str = ""
) -> bool:
    """Prints nothing, and gives false, if the columns do not fit into `room`."""
    from webscraper_node.cli.grid import grid_lines

    lines = grid_lines(list(map(_safe, names)), [list(map(_safe, row)) for row in rows], room)
    if lines:
        say("\n".join(indent + line for line in lines))
    return bool(lines)


@contextmanager
def progress_bar() -> Iterator["OnProgress | None"]:
    if not sys.stderr.isatty():
        yield None
        return
    from rich import progress
    from rich.console import Console

    columns = (
        progress.SpinnerColumn(),
        progress.TextColumn("{task.description}"),
        progress.BarColumn(),
        progress.MofNCompleteColumn(),
        progress.TextColumn("{task.fields[counts]}"),
        progress.TimeElapsedColumn(),
    )
    with progress.Progress(
        *columns, console=Console(stderr=True), transient=True, refresh_per_second=5
    ) as bar:
        row = bar.add_task("starting", total=None, counts="")

        def update(now: "Progress") -> None:
            counts = f"{counted(now.records, 'record')}, {now.failures:,} failed"
            bar.update(row, description=now.stage, completed=now.visited, total=now.queued, counts=counts)

        yield update


def show_report(report: "RunReport") -> None:
    images = f" and {counted(report.images, 'image')}" if report.images else ""
    say(
        f"{report.name}: {counted(report.records, 'record')}{images} in {report.seconds:.1f} s",
        fg="green",
        bold=True,
    )
    say(f"  data    {report.dataset.location}")
    say(f"  ledger  {report.ledger}")
    say("  URLs    " + ", ".join(f"{count:,} {outcome}" for outcome, count in report.counts.items()))
    warnings = report.warnings()
    _show_reasons([reason for reason in report.reasons if str(reason) not in warnings])
    if report.changes:
        say("  changes " + ", ".join(f"{count:,} {change}" for change, count in report.changes.items()))
    if report.since and report.since.lowest:
        say(f"  since   {report.since.lowest}")
    if report.resumed:
        say(f"  resumed run {report.run_id}, and reused {report.reused:,} of its answers")
    show_warnings(warnings)


def show_warnings(warnings: Iterable[str]) -> None:
    for warning in warnings:
        say(f"  ! {warning}", fg="yellow")


def show_preview(sample: "Preview") -> None:
    width = max(map(len, sample.columns), default=0)
    for number, exchange in enumerate(sample.exchanges, 1):
        say(f"Request {number}", bold=True)
        say(textwrap.indent(str(replace(exchange, response=_excerpt(exchange.response))), "  ") + "\n")
    say("Schema", bold=True)
    for name, type_ in sample.columns.items():
        say(f"  {name:{width}}  {type_}" + (f"  ({sample.notes[name]})" if name in sample.notes else ""))
    show_records(sample)
    say("")
    _show_reasons(sample.reasons)
    show_warnings(f"schema drift: {line}" for line in sample.drift)
    if sample.caveat:
        say(sample.caveat)
    if sample.estimate:
        say(str(sample.estimate))


def show_records(sample: "Preview") -> None:
    """Rows as a grid, if their own columns fit. Pages, and rows too wide for that, as a block each."""
    from webscraper_node.columns.convert import to_text

    records = [
        {name: "" if record.get(name) is None else to_text(record[name]) for name in sample.columns}
        for record in sample.records
    ]
    if records and "_url" in sample.columns:
        names = [name for name in sample.columns if name not in ("_url", "_row", "_fetched_at")]
        urls = list(dict.fromkeys(record["_url"] for record in records))
        more = f" and {counted(len(urls) - 1, 'other URL')}" if len(urls) > 1 else ""
        say(f"\n{counted(len(records), 'record')}, from {urls[0]}{more}", bold=True)
        rows = [[record[name] for name in names] for record in records]
        if show_grid(names, rows, shutil.get_terminal_size((160, 24)).columns - 2, "  "):
            return
    width = max(map(len, sample.columns), default=0)
    for number, record in enumerate(records, 1):
        say(f"\nRecord {number} of {len(records)}", bold=True)
        for name, text in record.items():
            say(f"  {name:{width}}  " + _excerpt(text).replace("\n", "\n" + " " * (width + 4)))


def _excerpt(text: str) -> str:
    lines = [line for line in text.splitlines() if line.strip()]
    shown = "\n".join(lines[:_CONTENT_LINES])[:_CONTENT_CHARACTERS]
    return shown if shown == "\n".join(lines) else f"{shown} … ({len(text):,} characters)"


def _show_reasons(reasons: list["Reason"]) -> None:
    for reason in reasons[:_MAX_REASONS]:
        say(f"    {reason}".replace("\n", " "), fg="red" if reason.outcome == "failed" else None)
    if len(reasons) > _MAX_REASONS:
        say(f"    and {sum(reason.count for reason in reasons[_MAX_REASONS:]):,} for other reasons")
