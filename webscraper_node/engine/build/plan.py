"""What a node asks for, worked out once. The engine is given this, and not the node."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from datetime import date
from functools import cache, partial
from pkgutil import resolve_name
from typing import Any

from webscraper_node.config.files.python_file import code_digest
from webscraper_node.config.fingerprint import fingerprint_of
from webscraper_node.config.node import Node
from webscraper_node.config.sections.browser import Browser
from webscraper_node.config.sections.columns import Column
from webscraper_node.config.sections.destination import Destination
from webscraper_node.config.sections.expect import Expect
from webscraper_node.config.sections.http import Http
from webscraper_node.config.sections.pre_actions import PreAction
from webscraper_node.config.traits import OutputTraits, SourceTraits
from webscraper_node.destinations.publisher import Target
from webscraper_node.engine.build.inputs import Inputs
from webscraper_node.engine.published import target_of
from webscraper_node.extract.extractor import OutputContext, RecordExtractor
from webscraper_node.extract.html.images import image_format
from webscraper_node.sources.source import Source, SourceContext
from webscraper_node.text.secrets.rules import Typed, typed_secrets


@dataclass(frozen=True)
class Plan:
    source: SourceTraits
    output: OutputTraits
    new_source: Callable[[SourceContext], Source]
    inputs: Inputs
    extractor: RecordExtractor
    context: OutputContext
    pins: Mapping[str, Column]
    dropped: frozenset[str]  # columns, by their names in the source
    http: Http  # with absolute paths, as `browser` has
    browser: Browser
    expect: Expect
    pre_actions: Sequence[PreAction]
    target: Target
    is_incremental: bool
    typed_secrets: Sequence[Typed]

    @property
    def destination(self) -> Destination:
        return self.target.settings

    @property
    def partition(self) -> date | None:
        return self.target.partition

    def source_of(self, column: str) -> str:
        """A column's name before it is pinned."""
        return (self.pins[column].from_ if column in self.pins else None) or column

    def is_item_column(self, column: str) -> bool:
        return bool(self.output.item_prefix and self.source_of(column).startswith(self.output.item_prefix))

    @property
    def removes_rows(self) -> bool:
        """Whether a row that this run lacks is gone."""
        return not (self.target.adds_a_package or self.destination.mode == "upsert" or self.source.since)


def plan_of(node: Node) -> Plan:
    def with_path(settings: Any, name: str) -> Any:
        path = getattr(settings, name)
        return settings.model_copy(update={name: str(node.path_to(path))}) if path else settings

    source, output = node.source.traits(), node.output.traits()
    context = OutputContext(
        source.follows_links,
        node.images.include,
        frozenset(map(image_format, node.images.formats)),
        node.http.max_response_bytes,
        doubts_answers="unexpected_answer" not in node.browser.accept,
        function=node.function(),
    )
    target = target_of(node)
    if context.function:  # of the code that this run uses, however the file is edited meanwhile
        code = code_digest(context.function)
        target = target._replace(fingerprint=cache(lambda *sections: fingerprint_of(node, sections, code)))
    pins = {name: pin for name, pin in node.columns.items() if not pin.drop}
    dropped = {pin.from_ or name for name, pin in node.columns.items() if pin.drop}
    return Plan(
        source,
        output,
        partial(resolve_name(f"webscraper_node.{source.builder}"), node.source),
        Inputs(node, source.input),
        resolve_name(f"webscraper_node.{output.builder}")(node.output, context),
        context,
        pins,
        frozenset(dropped - {pin.from_ or name for name, pin in pins.items()}),
        with_path(node.http, "ca_bundle"),
        with_path(node.browser, "executable"),
        node.expect,
        node.pre_actions,
        target,
        node.incremental,
        typed_secrets(node.settings()),
    )
