"""The commands. Each reads its arguments, calls the engine and prints."""

import json
import shlex
import sys
from collections.abc import Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from webscraper_node.cli import terminal
from webscraper_node.cli.start_up import loading
from webscraper_node.errors import ConfigError, RunError, WebScraperError
from webscraper_node.text.plurals import counted
from webscraper_node.version import VERSION

if TYPE_CHECKING:
    from webscraper_node.config.node import Node

app = typer.Typer(add_completion=False, no_args_is_help=True, pretty_exceptions_enable=False)

NodeFile = Annotated[Path, typer.Argument(metavar="NODE", help="The node's YAML file.")]
Assignments = Annotated[
    list[str] | None,
    typer.Option("--set", metavar="KEY=VALUE", help="Change a setting, as in http.retries=5."),
]
Partition = Annotated[
    str | None, typer.Option(metavar="DATE", help="For a node with partitions: its first day, or `latest`.")
]
AsJson = Annotated[bool, typer.Option("--json", help="Print only JSON on stdout.")]


def _print_version(wanted: bool) -> None:
    if wanted:
        print(f"webscraper-node {VERSION}")
        raise typer.Exit


@app.callback()
def _root(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, is_eager=True, help="Print the version.")
    ] = False,
) -> None:
    """Turn web pages, files and APIs into datasets. Exit codes: 0 done, 1 the run failed, 2 bad configuration."""


@contextmanager
def _exit_codes(as_json: bool = False) -> Iterator[None]:
    try:
        yield
    except WebScraperError as error:
        terminal.show_error(str(error))
        if as_json:
            report = error.report if isinstance(error, RunError) else None
            print(json.dumps(report or {"status": "failed", "error": str(error)}, indent=2))
        raise typer.Exit(2 if isinstance(error, ConfigError) else 1) from None


def _load(path: Path, assignments: list[str] | None) -> "Node":
    from webscraper_node.config.files.env_file import load_env_file
    from webscraper_node.config.files.loading import load_node, parse_assignments

    load_env_file(path.parent)
    return load_node(path, parse_assignments(assignments or ()))


def _first_worker(node: "Node", is_run: bool) -> AbstractContextManager[None]:
    from webscraper_node.config.traits import may_be_a_large_table
    from webscraper_node.engine.collect.pool import spare_worker
    from webscraper_node.engine.collect.worker import Imports

    output = node.output.traits()
    with_arrow = is_run and may_be_a_large_table(node.source.traits(), output)
    return spare_worker(Imports((output.builder.partition(":")[0],), with_arrow))


@app.command()
def suggest(
    urls: Annotated[
        list[str],
        typer.Argument(metavar="URL...", help="A page, an API or a file. You can give several of one kind."),
    ],
    examples: Annotated[
        list[str] | None,
        typer.Option(
            "--example",
            metavar="NAME=VALUE",
            help="A column name and one value from the page, as in price=9.80.",
        ),
    ] = None,
    write: Annotated[Path | None, typer.Option(metavar="FILE", help="Save the node.")] = None,
    take: Annotated[
        str,
        typer.Option(
            metavar="N|pages",
            help="Use the other reading that has this number. With pages, add a node that reads each row's page.",
            show_default=False,
        ),
    ] = "0",
    assignments: Assignments = None,
    as_json: AsJson = False,
) -> None:
    """Suggest a node for an address, and show a sample of its records."""
    with _exit_codes(as_json):
        from webscraper_node.cli import design
        from webscraper_node.config.files.env_file import load_env_file
        from webscraper_node.config.files.loading import parse_assignments
        from webscraper_node.engine.design.suggest import free_name
        from webscraper_node.engine.design.suggest import suggest as suggest_node

        folder = write.parent if write else Path()
        load_env_file(folder)
        wanted, overrides = design.parse_examples(examples or []), parse_assignments(assignments or ())
        others = design.other_nodes(write) if write else {}
        overrides = {"name": free_name(urls[0], write, {node.name for node in others.values()}), **overrides}
        suggestion = suggest_node(urls, wanted, overrides=overrides, folder=folder)
        nodes = design.chosen_nodes(suggestion, take)
        paths = design.write_nodes(nodes, write, others) if write else []
    design.show_suggestion(suggestion, nodes, as_json)
    for path in paths if not as_json else ():
        terminal.say(f"Saved. Next: webscraper run {shlex.quote(str(path))}")


@app.command()
def repair(
    path: NodeFile,
    write: Annotated[bool, typer.Option("--write", help="Save the change into the node file.")] = False,
    as_json: AsJson = False,
) -> None:
    """After a redesign, find new selectors from the values that the node last published."""
    with _exit_codes(as_json):
        node = _load(path, None)
        from webscraper_node.cli.design import finish_repair
        from webscraper_node.engine.design.repair import repair as repair_node

        repaired = repair_node(node)
        finish_repair(repaired, path, write, as_json)
    if repaired.lost or not repaired.sample.records:
        raise typer.Exit(1)


@app.command()
def run(
    path: NodeFile,
    assignments: Assignments = None,
    as_json: AsJson = False,
    partition: Partition = None,
    fresh: Annotated[
        bool, typer.Option("--fresh", help="Start from the beginning, and do not resume.")
    ] = False,
    resume: Annotated[
        bool, typer.Option("--resume", help="Resume the last run, even if it is old or was refused.")
    ] = False,
    accept: Annotated[bool, typer.Option("--accept", help="Publish a result that was refused.")] = False,
) -> None:
    """Scrape everything, and publish the dataset. An interrupted run is resumed."""
    with _exit_codes(as_json), ExitStack() as stack:
        if fresh and resume:
            raise ConfigError("--fresh and --resume cannot be used together; give only one")
        with loading():
            node = _load(path, assignments).for_partition(partition)
            stack.enter_context(_first_worker(node, is_run=True))
            from webscraper_node.engine.run import run as run_node

        with terminal.progress_bar() as on_progress:
            report = run_node(
                node,
                start="fresh" if fresh else "resume" if resume else "auto",
                accept=accept,
                on_progress=on_progress,
            )
        if as_json:
            print(json.dumps(report.model_dump(mode="json"), indent=2))
        else:
            terminal.show_report(report)


@app.command()
def preview(
    path: NodeFile,
    assignments: Assignments = None,
    as_json: AsJson = False,
    partition: Partition = None,
    pin: Annotated[bool, typer.Option("--pin", help="Save the columns into the node file.")] = False,
) -> None:
    """Show a sample and its schema. Nothing is written."""
    with _exit_codes(as_json), ExitStack() as stack:
        with loading():
            node = _load(path, assignments).for_partition(partition)
            stack.enter_context(_first_worker(node, is_run=False))
            from webscraper_node.config.files.pinning import pin_columns
            from webscraper_node.engine.preview import preview as preview_node

        with terminal.progress_bar() as on_progress:
            sample = preview_node(node, on_progress=on_progress)
        if pin and sample.records:
            pin_columns(path, sample.columns)
    if as_json:
        print(terminal.as_ascii(sample.to_json()))
    else:
        terminal.show_preview(sample)
    if not sample.records:
        terminal.show_error(
            "\n".join(["The preview found no records.", *map(str, sample.reasons[:3] * as_json)])
        )
        raise typer.Exit(1)
    if pin and not as_json:
        terminal.say(f"Pinned {counted(len(sample.columns), 'column')} in {path}")


@app.command()
def validate(path: NodeFile, assignments: Assignments = None, as_json: AsJson = False) -> None:
    """Check a node's settings, secrets, connections and URL lists, and that Dagster loads it. Nothing is scraped."""
    with _exit_codes(as_json):
        node = _load(path, assignments)
        from webscraper_node.dagster.definitions import check_loadable
        from webscraper_node.engine.validate import validate as validate_node

        urls, warnings = validate_node(node)
        check_loadable(path, node)
    if as_json:
        found = {"status": "valid", "start_urls": urls, "warnings": warnings, "node": node.shown()}
        print(json.dumps(found, indent=2))
    else:
        terminal.say(f"{path} is valid, and starts from {counted(urls, 'URL')}.")
        terminal.show_warnings(warnings)


@app.command()
def tables(
    url: Annotated[str, typer.Argument(metavar="URL", help="A URL, a file, or a WebGetTable expression.")],
    criteria: Annotated[
        str | None, typer.Option(help="Show only the table that matches these criteria.")
    ] = None,
    view: Annotated[
        str | None, typer.Option(metavar="NAME", help="Print a CREATE VIEW for the table instead.")
    ] = None,
    config: Annotated[
        str | None, typer.Option(help="The config of WebGetTable, as in ConsiderFooters=true.")
    ] = None,
    assignments: Assignments = None,
    as_json: AsJson = False,
) -> None:
    """List the tables of a page or a file, each with the criteria that pick it."""
    from webscraper_node.cli.tables import http_settings, show_tables

    with _exit_codes(as_json):
        show_tables(url, criteria, config, view, http_settings(assignments), as_json)


@app.command()
def sql(
    query: Annotated[
        str, typer.Argument(metavar="QUERY", help="DuckDB statements, or - to read them from stdin.")
    ],
    database: Annotated[
        Path | None, typer.Option(metavar="FILE", help="A DuckDB file, which keeps tables and views.")
    ] = None,
    assignments: Assignments = None,
    as_json: AsJson = False,
) -> None:
    """Run SQL that can call WebGetTable(parseUrl, criteria, config), and print the last statement's rows."""
    from webscraper_node.engine.collect.pool import spare_worker
    from webscraper_node.engine.collect.worker import Imports

    with _exit_codes(as_json), spare_worker(Imports(("extract.rows.tables.extractor",), with_arrow=True)):
        with loading():
            from webscraper_node.cli.tables import http_settings, show_query
        show_query(sys.stdin.read() if query == "-" else query, database, http_settings(assignments), as_json)


@app.command()
def init(
    folder: Annotated[Path, typer.Argument(help="Where the project goes.")] = Path(),
    url: Annotated[str | None, typer.Option(help="The address that the first node reads.")] = None,
) -> None:
    """Create a project with one node and its Dagster definitions."""
    from webscraper_node.cli.project import write_project

    with _exit_codes():
        node_file = shlex.quote(str(write_project(folder, url)))
    terminal.say(
        f"Wrote a project in {folder.resolve()}. Next:\n"
        f"  webscraper preview {node_file}\n  webscraper run {node_file}\n"
        f"  dg dev -f {shlex.quote(str(folder / 'definitions.py'))}"
    )


@app.command()
def ui(
    folder: Annotated[Path, typer.Argument(help="The project. An empty folder gets a new one.")] = Path(),
    port: Annotated[
        int | None, typer.Option(min=0, max=65535, help="By default 8080, or any free port.")
    ] = None,
    dagster_url: Annotated[
        str | None, typer.Option(metavar="URL", help="Use this running Dagster instead of starting one.")
    ] = None,
    browser: Annotated[bool, typer.Option(help="From a terminal, open the designer in a browser.")] = True,
) -> None:
    """Start the designer and Dagster, on this machine only. Ctrl-C stops both."""
    from webscraper_node.cli.designer import start_designer

    with _exit_codes():
        start_designer(folder, port, dagster_url, browser)


@app.command()
def export_schemas(
    folder: Annotated[Path, typer.Argument(help="Where schemas/ and ui_forms/ go.")] = Path(),
    reference: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Also write the settings reference, as Markdown.")
    ] = None,
) -> None:
    """Write the JSON Schemas and the form layouts."""
    from webscraper_node.cli.export import export

    with _exit_codes():
        for path in export(folder, reference):
            terminal.say(str(path))
