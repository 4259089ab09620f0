"""The project's nodes, and the ways to make a new one."""

import asyncio
from collections.abc import Callable
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from nicegui import background_tasks, run, ui

from webscraper_node.config.node import Node
from webscraper_node.connections.catalog import Connections
from webscraper_node.designer.dagster_client import Dagster
from webscraper_node.designer.model import starters
from webscraper_node.designer.model.dependants import readers_of, warning_about
from webscraper_node.designer.model.last_run import LastRun
from webscraper_node.designer.model.project import Project
from webscraper_node.designer.model.shapes import node_shape
from webscraper_node.designer.views.editor import OpenNew, address_of
from webscraper_node.designer.views.history import outcome_of, tone_of
from webscraper_node.designer.views.parts import (
    FIELD,
    ask,
    box,
    button,
    empty,
    errors_shown,
    heading,
    icon_button,
    named,
    pill,
)
from webscraper_node.designer.views.top_bar import top_bar
from webscraper_node.designer.views.uploading import upload_with
from webscraper_node.errors import RunError, WebScraperError
from webscraper_node.text.plurals import counted


class Home:
    def __init__(self, project: Project, dagster: Dagster, open_new: OpenNew) -> None:
        self._project = project
        self._dagster = dagster
        self._open_new = open_new
        with top_bar(dagster, project):
            heading("Nodes", 1)
            ui.space()
        with box("home", "main"), box("home-column stack"):
            self._new()
            self._trouble = box()
            self._list = box("stack")
        self._draw()

    def _new(self) -> None:
        def create(settings: Callable[[], dict[str, Any]], is_suggested: bool = False) -> None:
            with trouble.clear(), errors_shown(self._project.shortened):
                self._open_new(settings(), is_suggested)

        def from_url() -> None:
            create(
                lambda: starters.from_url(self._project, url.value, goal.value),
                goal.value == starters.SUGGESTED,
            )

        with box("hero stack"):
            heading("Turn a web address into a dataset")
            with box("line"):
                url = (
                    ui.input(placeholder="https://docs.example.com/")
                    .props(f"{FIELD} autofocus")
                    .classes("big")
                )
                named(url, "Web address").on("keydown.enter", from_url)
                button("New node", from_url, "add", "primary").classes("big")
            goal = (
                ui.radio(dict.fromkeys(starters.GOALS, ""), value=starters.SUGGESTED)
                .props("inline")
                .classes("goals")
            )
            named(goal, "What to take")
            for index, each in enumerate(starters.GOALS.values()):
                with goal.add_slot(f"label-{index}"):
                    ui.icon(each.icon)
                    ui.label(each.title).classes("strong")
                    ui.label(each.about).classes("muted")
            trouble = box()
            with box("line wrap"):
                project, folder = self._project, self._project.nodes_folder
                ui.label("Or start from:").classes("muted")
                upload_with(
                    button("A file of addresses", None, "upload", "quiet"),
                    project,
                    folder,
                    lambda path: create(lambda: starters.from_list(project, path, goal.value)),
                )
                button(
                    "Addresses on S3",
                    lambda: create(lambda: starters.from_s3(project, "s3://", goal.value)),
                    "o_cloud",
                    "quiet",
                )
                upload_with(
                    button("A file of data", None, "upload", "quiet"),
                    project,
                    folder,
                    lambda path: create(lambda: starters.from_data_file(project, path), is_suggested=True),
                )
            with box("line wrap"):
                ui.label("Or try an example:").classes("muted")
                for name, each in starters.EXAMPLES.items():
                    example = button(
                        each.title,
                        lambda name=name: create(lambda: starters.from_example(self._project, name)),
                        look="quiet",
                    )
                    example.props["title"] = each.about

    def _draw(self) -> None:
        with self._list.clear(), errors_shown(self._project.shortened):
            nodes, mistakes = self._project.survey()
            heading(counted(len(nodes) + len(mistakes), "node"), 3)
            if not nodes and not mistakes:
                empty("inbox", "No nodes yet", "Paste a web address above to make the first.")
                return
            with box("nodes").props("role=table aria-label=Nodes"):
                with box("node-row head").props("role=row"):
                    for title in ("Name", "Takes", "Schedule", "Last run", ""):
                        ui.label(title).props("role=columnheader")
                cells = {
                    path: self._row(path, nodes.get(path), mistakes.get(path))
                    for path in sorted((*nodes, *mistakes))
                }
            ui.timer(
                0,
                lambda: asyncio.gather(
                    *(_show_last_run(node, self._dagster, cells[path]) for path, node in nodes.items())
                ),
                once=True,
            )

    def _row(self, path: Path, node: Node | None, mistake: str | None) -> ui.element:
        label = self._project.label(path)
        name = node.name if node else label
        with box("node-row").props("role=row"):
            with _cell():
                ui.link(name, address_of(label)).classes("strong clip")
                ui.label(_source(node) if node else "").classes("muted clip")
            if node:
                settings, shape = node.settings(), node_shape()
                with _cell().classes("line"):
                    for section in ("source", "output"):
                        pill(shape.fields[section].variant_for(settings[section]).title)
                with _cell():
                    cron = node.schedule and node.schedule.cron
                    ui.label(cron or "On demand").classes("mono" if cron else "muted")
                last = _cell()
            else:
                with _cell().classes("broken") as last:
                    ui.label(mistake or "")
            with _cell().classes("line end"):
                if node:
                    icon_button(
                        "content_copy",
                        f"Duplicate {name}",
                        lambda: self._do(lambda: self._project.duplicate(path), node),
                    )
                icon_button("delete_outline", f"Delete {name}", lambda: self._delete(path, name, node))
        return last

    async def _delete(self, path: Path, name: str, node: Node | None) -> None:
        advice = f"{self._project.label(path)} will be deleted. The data that it has published stays."
        advice += warning_about(readers_of(self._project, path, name, loses_file=True))
        if await ask(f"Delete {name}?", advice, {"Delete": "danger"}):
            self._do(lambda: self._project.delete(path), node, ends_schedule=True)

    def _do(self, action: Callable[[], object], node: Node | None, ends_schedule: bool = False) -> None:
        with self._trouble.clear(), errors_shown(self._project.shortened):
            action()
        if node:
            background_tasks.create(self._dagster.follow_files(node, self._project.version, ends_schedule))
        self._draw()


def _cell() -> ui.element:
    return box().props("role=cell")


def _source(node: Node) -> str:
    source = node.shown()["source"]
    place = source.get("url") or source["urls"]
    if isinstance(place, list):
        return str(place[0]) + (f" and {len(place) - 1:,} more" if len(place) > 1 else "")
    if isinstance(place, dict):
        return (
            f"s3://{place['bucket']}/{place['path']}"
            if "bucket" in place
            else str(next(iter(place.values())))
        )
    return str(place)


async def _show_last_run(node: Node, dagster: Dagster, cell: ui.element) -> None:
    try:
        last = await run.io_bound(LastRun, node, Connections(node.folder))
        absence = "Never"
    except WebScraperError:
        last, absence = None, "Destination unreachable"
    if cell.is_deleted:
        return
    report = last.report if last else None
    if not (last and report):
        with cell:
            ui.label(absence).classes("muted")
    elif report.status == "failed" or last.failed_partitions:
        failed = next(iter(last.failed_partitions), report)
        _show_outcome(cell, outcome_of(failed), tone_of(failed), report.finished_at)
    else:
        _show_outcome(cell, counted(report.records, "record"), "good", report.finished_at)
    if report and report.is_refused:
        return
    with suppress(RunError):  # a run that ends before its first request is known to Dagster only
        ended = await dagster.last_unsuccessful_run(node)
        if (
            ended
            and not cell.is_deleted
            and ended.ended_at > (report.finished_at.timestamp() if report else 0)
        ):
            text, tone = ("Failed", "bad") if ended.state.status == "FAILURE" else ("Stopped", "warn")
            _show_outcome(cell, text, tone, datetime.fromtimestamp(ended.ended_at, UTC))


def _show_outcome(cell: ui.element, text: str, tone: str, moment: datetime) -> None:
    with cell.clear(), box("line"):
        pill(text, tone)
        ui.label(_ago(moment)).classes("muted nowrap")


def _ago(moment: datetime) -> str:
    seconds = (datetime.now(UTC) - moment).total_seconds()
    for unit, length in (("day", 86400), ("hour", 3600), ("minute", 60)):
        if seconds >= length:
            return f"{counted(int(seconds // length), unit)} ago"
    return "just now"
