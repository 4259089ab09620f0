"""`repair`: new selectors for a node whose site has changed, from the values that it last published."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from itertools import groupby, islice
from typing import Any

from webscraper_node.config.node import Node
from webscraper_node.config.sections.paging import NextLinkPaging
from webscraper_node.config.sections.row_outputs import FieldsOutput
from webscraper_node.config.sections.source import UrlsSource
from webscraper_node.connections.catalog import Connections
from webscraper_node.detect.page import Page
from webscraper_node.detect.readings import shortest
from webscraper_node.detect.repair import FieldRepair, repair_fields
from webscraper_node.engine.design.fetching import Fetched, fetch
from webscraper_node.engine.preview import Preview, preview
from webscraper_node.engine.published import open_dataset
from webscraper_node.errors import ConfigError, RunError
from webscraper_node.extract.next_page import NextLink
from webscraper_node.model.records import Record

_MAX_RECORDS, _LIST_PAGES, _SINGLE_PAGES = 500, 2, 6


@dataclass(frozen=True)
class Repair:
    node: Node  # with the changes
    changes: Mapping[tuple[str, ...], Any]  # by the path of the setting; None removes it
    fields: Mapping[str, FieldRepair]
    sample: Preview  # of the changed node

    @property
    def lost(self) -> list[str]:
        """The fields for which nothing was found."""
        return [name for name, field in self.fields.items() if field.outcome == "lost"]


def repair(node: Node, *, connections: Connections | None = None) -> Repair:
    """Find the last published values on the pages as they are now. Nothing is written."""
    output, connections = node.output, connections or Connections(node.folder)
    if not isinstance(output, FieldsOutput):
        raise ConfigError(
            f"repair is for format: fields, and {node.name} has {output.format}; try webscraper suggest"
        )
    batches = open_dataset(node, connections=connections).iter_batches()
    published = (record for batch in batches for record in batch.to_pylist() if not record.get("_valid_to"))
    records = (
        _newest(published) if node.destination.mode == "append" else list(islice(published, _MAX_RECORDS))
    )
    fetched = _fetch_again(node, records, _LIST_PAGES if output.rows else _SINGLE_PAGES, connections)
    if not fetched.pages:
        raise RunError("\n".join(["None of the pages could be read.", *fetched.problems]))
    columns = {pin.from_ or name: name for name, pin in node.columns.items()}
    fields = {
        name: field.model_dump(exclude_defaults=True)
        for name, field in output.fields.items()
        if field.value is None
    }
    found = repair_fields(
        fetched.pages,
        output.rows,
        fields,
        [{name: record.get(columns.get(name, name)) for name in fields} for record in records],
        {name: node.columns[column].model_dump() for name, column in columns.items()},
    )
    if not found.rows_found:
        raise RunError(
            f"The pages show none of the rows that {node.name} last published; try webscraper suggest"
        )
    changes: dict[tuple[str, ...], Any] = {
        ("output", "fields", field.name): shortest(field.settings)
        for field in found.proposal.fields
        if found.fields[field.name].outcome in ("repaired", "guessed")
    }
    if found.proposal.rows != output.rows:
        changes["output", "rows"] = found.proposal.rows
    if _has_lost_its_pager(node, fetched.pages):
        changes["source", "paging", "selector"] = None
    changed = Node.model_validate(with_changes(node.settings(), changes)).at(node.folder)
    return Repair(
        changed, changes, found.fields, preview(changed, connections=connections, cache=fetched.cache)
    )


def with_changes(settings: Mapping[str, Any], changes: Mapping[tuple[str, ...], Any]) -> dict[str, Any]:
    result = dict(settings)
    for (key, *rest), value in changes.items():
        if rest:
            result[key] = with_changes(result.get(key) or {}, {tuple(rest): value})
        elif value is None and key in result:
            del result[key]
        else:
            result[key] = value
    return result


def _newest(records: Iterable[Record]) -> list[Record]:
    """An appended dataset ends with its last run."""
    kept: list[Record] = []
    for _, package in groupby(records, lambda record: record.get("_package_id")):
        kept = list(islice(package, _MAX_RECORDS))
    return kept


def _fetch_again(node: Node, records: list[Record], count: int, connections: Connections) -> Fetched:
    """The pages that the records came from. A template's requests are more than their URLs, so it makes them anew."""
    traits = node.source.traits()
    urls = list(dict.fromkeys(filter(None, (record.get("_url") for record in records))))[: 2 * count]
    if traits.finds_pages_by in ("links", "sitemap") and urls:
        node = node.model_copy(update={"source": UrlsSource(urls=urls)})
    elif traits.paging and traits.paging.method != "step":
        node = node.model_copy(update={"source": node.source.model_copy(update={"paging": None})})
    browser = node.browser.model_copy(update={"wait_for": None})  # it may be broken too
    return fetch(node.model_copy(update={"browser": browser}), count, connections)


def _has_lost_its_pager(node: Node, pages: list[Page]) -> bool:
    paging = node.source.traits().paging
    if not (isinstance(paging, NextLinkPaging) and paging.selector):
        return False
    responses = [page.response._replace(document=page.document) for page in pages]
    has_own = any(NextLink(paging.selector).read(each)[1] for each in responses)
    return not has_own and any(NextLink(None).read(each)[0] for each in responses)
