"""The Request tab of a template: its parameter rows, and the first requests as sent."""

from itertools import islice

from nicegui import run, ui

from webscraper_node.config.node import Node
from webscraper_node.connections.catalog import Connections
from webscraper_node.designer.model.node_file import NodeFile
from webscraper_node.designer.views.parts import banner, box, button, empty, errors_shown, heading, pill
from webscraper_node.designer.views.records import grid
from webscraper_node.engine.build.inputs import Inputs
from webscraper_node.engine.preview import preview
from webscraper_node.fetch.exchanges import MAX_EXCHANGES, Exchange
from webscraper_node.model.records import Record
from webscraper_node.model.values import LEFT_OUT

_ROWS = 20


def show_template_test(file: NodeFile) -> None:
    async def test(sends: bool) -> None:
        with result.clear(), errors_shown(file.readable):
            node = file.node
            if node is None or node.source.traits().finds_pages_by != "template":
                banner("Fix the settings that are marked in the form first.", "warn")
                return
            with box("stack") as found:
                spinner = ui.spinner(size="24px")
            try:
                table = await run.io_bound(_first_rows, node, file.connections())
                if found.is_deleted or not table:
                    return
                names, rows = table
                with found:
                    heading(f"The first {_ROWS} parameter rows" if len(rows) > _ROWS else "Parameter rows", 3)
                    ui.label(
                        f"Use them in the URL as {', '.join(f'{{{name}}}' for name in names)}."
                        if names
                        else "This template has no parameters."
                    ).classes("muted")
                    if names:
                        grid(rows[:_ROWS], dict.fromkeys(names))
                    spinner.move(found)
                if sends:
                    await _send(node, file.connections(), found)
            finally:
                if not spinner.is_deleted:
                    spinner.delete()

    with box("line"):
        ui.label("Test reads the parameter rows, and sends the first requests.").classes("muted grow")
        button("Show rows", lambda: test(sends=False), "table_rows")
        button("Test", lambda: test(sends=True), "bolt", "primary")
    with box("stack fill") as result:
        empty("swap_horiz", "Try the template", "See each request as it is sent, and the answer to it.")


def _first_rows(node: Node, connections: Connections) -> tuple[list[str], list[Record]]:
    names, rows = Inputs(node, node.source.traits().input).parameters(connections)
    return names, connections.secrets.mask(
        list(islice((row for row in rows if LEFT_OUT not in row), _ROWS + 1))
    )


async def _send(node: Node, connections: Connections, into: ui.element) -> None:
    few = node.model_copy(update={"preview": node.preview.model_copy(update={"max_records": MAX_EXCHANGES})})
    sample = await run.io_bound(preview, few, connections=connections)
    if sample and not into.is_deleted:
        with into:
            heading("Requests", 3)
            for reason in sample.reasons[:3]:
                banner(str(reason), "bad" if reason.outcome == "failed" else "warn")
            for exchange in sample.exchanges:
                _show(exchange)


def _show(exchange: Exchange) -> None:
    with box("exchange"):
        with box("line"):
            pill(exchange.method, "info")
            ui.label(exchange.url).classes("mono grow")
            pill(str(exchange.status or "no answer"), "good" if (exchange.status or 400) < 400 else "bad")
        with box("halves"):
            sent = [f"{name}: {value}" for name, value in exchange.headers.items()]
            ui.label("\n".join([*sent, *(["", exchange.body] if exchange.body else [])])).classes(
                "plain-text muted"
            )
            ui.label(exchange.response).classes("plain-text")
