"""The requests that a suggestion takes: the pages, their rendering, and the pages that rows link to."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

from webscraper_node.config.files.loading import parse_node
from webscraper_node.config.files.overrides import apply_overrides
from webscraper_node.config.files.yaml_file import YamlDocument
from webscraper_node.config.node import Node
from webscraper_node.connections.catalog import Connections
from webscraper_node.detect.apis import ApiReading, Exchange, find_api
from webscraper_node.detect.embedded import find_embedded
from webscraper_node.detect.examples import propose_from_examples
from webscraper_node.detect.lists import Lists, find_lists, with_later_page
from webscraper_node.detect.more_rows import more_button
from webscraper_node.detect.page import Page
from webscraper_node.detect.readings import (
    Reading,
    api_reading,
    file_readings,
    is_list_page,
    list_reading,
    page_readings,
    row_page_output,
    with_pager,
)
from webscraper_node.engine.collect.response_cache import ResponseCache
from webscraper_node.engine.design.fetching import Fetched, fetch
from webscraper_node.engine.preview import Preview, preview
from webscraper_node.engine.tables import list_tables
from webscraper_node.errors import ConfigError, RunError
from webscraper_node.extract.next_page import NextLink
from webscraper_node.extract.pager.finder import earlier_page
from webscraper_node.model.nested import map_leaves
from webscraper_node.model.values import Request
from webscraper_node.text.plurals import counted
from webscraper_node.text.urls import WEB_SCHEMES, host_of, site_of

_MAX_TABLES, _ROW_PAGES = 3, 3
_MAX_STEPS_BACK = 10
_RUNNING_SCRIPTS = "script:not([type*=json i], [type*=template i])"
_ORDER = ("name", "source", "output", "columns", "http", "browser")


class Found(NamedTuple):
    reading: Reading
    cache: ResponseCache | None  # the answers that it was found in, if its node would get the same


class Explorer:
    def __init__(self, urls: list[str], overrides: Mapping[str, Any], folder: Path) -> None:
        self._urls = urls
        self._overrides = overrides
        self._folder = folder
        self._connections = Connections(folder)
        self.notes: list[str] = []

    def settings(self, sections: Mapping[str, Any]) -> dict[str, Any]:
        """A whole node, from the sections of a reading."""
        source = dict(sections.get("source", {}))
        if "url" not in source:
            method = {"method": method} if (method := source.pop("method", "urls")) != "urls" else {}
            source = method | {"urls": self._urls} | source
        given = {"name": name_for(self._urls[0]), **sections, "source": source}
        own = {key: value for key, value in self._overrides.items() if key != "name" or key not in sections}
        try:
            return apply_overrides({key: given[key] for key in _ORDER if given.get(key)}, own)
        except ValueError as error:
            raise ConfigError(f"--set: {error}") from None

    def node(self, sections: Mapping[str, Any]) -> Node:
        return parse_node(YamlDocument("the node", self.settings(sections)), self._folder)

    def preview(self, found: Found, records: int = 10) -> Preview:
        node = self.node(found.reading.settings)
        is_crawl = node.source.traits().finds_pages_by in ("links", "sitemap")
        sample = node.preview.model_copy(update={"max_records": 2 if is_crawl else min(records, 10_000)})
        return preview(
            node.model_copy(update={"preview": sample}), connections=self._connections, cache=found.cache
        )

    def readings(self, examples: Mapping[str, str]) -> list[Found]:
        """The best first."""
        sent = self._fetch({})
        if len(sent.responses) < len(self._urls):
            raise RunError("\n".join(["Not every URL could be read.", *sent.problems]))
        if not sent.pages:
            return self._of_a_file(sent, examples)
        static = self._of_pages(sent, examples, reads_on=True)
        best = static[0].reading if static else None
        rows = best.settings["output"].get("rows") if best and best.is_sure else None
        click = more_button(sent.pages[0], rows) if best and rows and "source" not in best.settings else None
        if click or not (best and best.is_sure):
            found = [*self._behind_scripts(sent, examples, click), *static]
        else:
            found = [*self._negotiated(sent), *static, *self._embedded(sent, _text_of(sent.pages[0], best))]
        if not found:
            values = ", ".join(f"{name}={value!r}" for name, value in examples.items())
            raise RunError(
                "\n".join(
                    [f"The pages do not show {values} together; copy each value from one row.", *self.notes]
                )
            )
        return [self._from_first_page(found[0], sent.pages[0]), *found[1:]]

    def row_pages(self, reading: Reading, name: str) -> Reading | str:
        """The second node, which reads each row's own page and keeps the list's columns. Or why there is none."""
        links = list(
            dict.fromkeys(filter(None, (row.get("link") for row in reading.rows if isinstance(row, dict))))
        )
        own = [link for link in links if isinstance(link, str) and site_of(link) == site_of(self._urls[0])]
        if reading.settings["output"]["format"] != "fields" or 2 * len(own) <= len(reading.rows):
            return "No list was found whose rows link to pages of this site. Give the address of a list, such as a shop's category."
        fetched = self._fetch({"source": {"urls": own[:_ROW_PAGES]}}, _ROW_PAGES)
        if not (pages := fetched.pages):
            return "\n".join(["The links of the first rows gave no pages.", *fetched.problems])
        source = {"method": "template", "url": "{link}", "parameters": {"node": name}}
        read = row_page_output(pages)
        settings = {"name": f"{name[:90]}_pages", "source": source} | read
        if (http := self.node({}).http).auth or http.headers:  # or else any row could name who gets them
            settings["http"] = {"trusted_hosts": sorted(set(map(host_of, own)))}
        is_product = read["output"]["format"] == "product"
        is_priced = any(row.get("price") for row in reading.rows if isinstance(row, dict))
        notes = ["The rows have prices, but their pages were not recognized as products."] * (
            is_priced and not is_product
        )
        what = "the product on each row's page" if is_product else "each row's own page"
        return Reading(f"{what}, with the columns of {name}", settings, notes=notes)

    def _fetch(self, sections: Mapping[str, Any], count: int = 0) -> Fetched:
        return fetch(self.node(sections), count or len(self._urls), self._connections)

    def _linked_page(self, url: str, cache: ResponseCache | None) -> Page | None:
        """Only where the given address is, since a start URL gets the node's credentials."""
        http, given = self.node({}).http, self._urls[0]
        is_same_origin = url.split("/")[:3] == given.split("/")[:3]
        is_near = is_same_origin or (site_of(url) == site_of(given) and not (http.auth or http.headers))
        if not (is_near and url.startswith(WEB_SCHEMES)) or "{" in url:
            return None
        try:
            node = self.node({"source": {"urls": [url]}})
        except ConfigError:
            return None
        return next(iter(fetch(node, 1, self._connections, cache).pages), None)

    def _from_first_page(self, found: Found, page: Page) -> Found:
        """People paste the page that they are on, and want the whole list."""
        reading, first = found.reading, None
        if len(self._urls) > 1 or not reading.rows or reading.settings.get("source", {}).keys() - {"paging"}:
            return found
        output = reading.settings["output"]
        for _ in range(_MAX_STEPS_BACK):
            if not (url := earlier_page(page.document, page.response.final_url)):
                break
            has_secret = self._connections.secrets.mask(url) != url
            earlier = None if has_secret else self._linked_page(url, found.cache)
            if earlier is None or (output["format"] == "fields" and not earlier.rows(output["rows"])):
                break
            page, first = earlier, url
        if url:
            self.notes.append(
                "The list has earlier pages, which are not read. Put its first page in source.urls."
            )
        if url or not first:
            return found
        self.notes.append("The address is a later page of a list, so the node starts at the first page.")
        source = {"urls": [first], "paging": {"method": "next_link"}}
        return found._replace(reading=reading._replace(settings=reading.settings | {"source": source}))

    def _of_a_file(self, sent: Fetched, examples: Mapping[str, str]) -> list[Found]:
        if examples:
            self.notes.append("Examples apply to pages only. To rename a column, see `from` in `columns`.")
        readings = file_readings(self._urls[0], sent.responses[0])
        if len(self._urls) > 1:  # the paging was worked out for the first URL alone
            readings = [_for_all_urls(each) for each in readings]
        return [Found(each, sent.cache) for each in readings]

    def _of_pages(self, fetched: Fetched, examples: Mapping[str, str], reads_on: bool = False) -> list[Found]:
        pages = fetched.pages
        if examples:
            found = propose_from_examples(pages, examples)
            is_whole = not (found.not_found or found.outside_rows)
            return [Found(list_reading(pages, found.proposal), fetched.cache)] if is_whole else []
        lists = find_lists(pages[0])
        if reads_on and not lists.is_table and is_list_page(pages[0], lists):
            lists = self._with_second_page(lists, fetched)
        readings = page_readings(pages, lists, list(self._tables(fetched)))
        return [Found(each, fetched.cache) for each in readings]

    def _with_second_page(self, lists: Lists, fetched: Fetched) -> Lists:
        first = fetched.pages[0]
        url = NextLink(None).read(first.response._replace(document=first.document))[0]
        if not (second := url and self._linked_page(url, fetched.cache)):
            return lists
        return replace(
            lists, readings=(with_later_page(lists.readings[0], first, second), *lists.readings[1:])
        )

    def _tables(self, fetched: Fetched) -> Iterator[Reading]:
        if not fetched.pages[0].select("table tr + tr"):
            return
        listed = list_tables(self.node({}), first_rows=0, connections=self._connections, cache=fetched.cache)
        tables = [
            each for each in listed.tables if not each.is_layout and each.row_count and len(each.columns) > 1
        ]
        for table in sorted(tables, key=lambda each: -each.row_count * len(each.columns))[:_MAX_TABLES]:
            label = f"a table of {counted(table.row_count, 'row')}: {', '.join(list(table.columns)[:6])}"
            output = {"format": "table", "criteria": table.criteria}
            yield with_pager(Reading(label, {"output": output}, rows=range(table.row_count)), fetched.pages)

    def _negotiated(self, sent: Fetched) -> Iterator[Found]:
        """An API may show itself to a browser as a page."""
        varies_by = re.split(r"\W+", sent.responses[0].headers.get("vary", "").lower().replace("accept-", ""))
        if len(self._urls) == 1 and "accept" in varies_by:
            fetched = self._fetch({"output": {"format": "json"}})
            calls = [Exchange(Request(self._urls[0]), each) for each in fetched.responses]
            if api := find_api(sent.pages[0].root.text, calls):
                yield Found(api_reading(api[1]), fetched.cache)

    def _embedded(self, sent: Fetched, shown: str | None) -> Iterator[Found]:
        """Without `shown`, nothing but its shape speaks for a list."""
        for each in find_embedded(sent.pages[0].document, shown or "")[:1]:
            if each.is_shown or shown is None:
                label = f"the JSON inside the page: {counted(len(each.rows), 'row')}"
                yield Found(
                    with_pager(Reading(label, {"output": each.output}, rows=each.rows), sent.pages),
                    sent.cache,
                )

    def _behind_scripts(
        self, sent: Fetched, examples: Mapping[str, str], click: str | None
    ) -> Iterator[Found]:
        """The data that scripts show, read without a browser if that can be done."""
        yield from self._negotiated(sent)
        page = sent.pages[0]
        is_blank = page.root.letters - page.root.link_letters < 200 and not examples
        rendered = self._rendered(_actions(click)) if page.select(_RUNNING_SCRIPTS) else None
        if not (rendered and rendered.pages):
            yield from self._embedded(sent, None) if is_blank else ()
            return
        shown = self._of_pages(rendered, examples)
        best = shown[0].reading if shown else None
        if not best or rendered.pages[0].root.text_hash == page.root.text_hash:
            return
        rows, actions = best.settings["output"].get("rows"), _actions(click)
        if (
            rows
            and not click
            and "source" not in best.settings
            and (click := more_button(rendered.pages[0], rows))
        ):
            actions = _actions(click)
            rendered = self._rendered(actions) or rendered
        text = _text_of(rendered.pages[0], best)
        api = find_api(text, rendered.api_calls) if len(self._urls) == 1 else None
        unscripted = [*self._public(api[1])] if api else []
        unscripted += [] if click else self._embedded(sent, text)
        if best.is_sure or is_blank:
            browser = {"browser": {"render": "always"} | (actions if best.rows else {})}
            in_browser = [
                Found(
                    best._replace(label=f"{best.label} (in a browser)", settings=best.settings | browser),
                    rendered.cache,
                )
            ]
            # Only the page's own columns have the examples' names.
            yield from [*in_browser, *unscripted] if examples else [*unscripted, *in_browser]
        else:
            yield from unscripted

    def _rendered(self, actions: Mapping[str, Any]) -> Fetched | None:
        try:
            fetched = self._fetch(
                {"browser": {"render": "always", "max_steps": 2, "max_steps_ok": True, **actions}}
            )
        except ConfigError as error:
            self.notes.append(f"Scripts may add data to the page, but they were not run: {error}")
            return None
        self.notes += [f"In a browser: {problem}" for problem in fetched.problems]
        return fetched if fetched.pages else None

    def _public(self, api: ApiReading) -> Iterator[Found]:
        """Keys that a page gives to any visitor go into the node. After a login, they may be the user's own."""
        http = self.node({}).http
        if self._connections.secrets.mask(repr(api.source)) != repr(api.source):
            return
        if api.secrets and (http.auth or http.headers):
            self.notes.append("The page calls an API with a key of its own, which was not copied.")
            return
        if api.secrets:
            keys = {
                f"${{{name}}}": value.replace("{", "{{").replace("}", "}}")
                for name, value in api.secrets.items()
            }
            source, unpaged = map_leaves([api.source, api.unpaged], lambda value: keys.get(value, value))
            note = "The headers hold a key that the page gives to every visitor. If runs fail with 401 or 403, it has expired."
            api = api._replace(source=source, unpaged=unpaged, notes=(*api.notes, note))
        yield Found(api_reading(api), None)


def _actions(click: str | None) -> dict[str, Any]:
    return {"click": click} if click else {"scroll": True}


def _for_all_urls(reading: Reading) -> Reading:
    source = reading.settings.get("source", {})
    paging = source.get("paging", {})
    kept = {key: source[key] for key in ("method", "paging") if key in source}
    if paging.get("method") != "step":
        return reading._replace(settings=reading.settings | {"source": kept})
    note = "The answers seem to have more pages. Put {page} into each URL, and set source.paging."
    return reading._replace(settings={"output": reading.settings["output"]}, notes=[*reading.notes, note])


def _text_of(page: Page, reading: Reading) -> str:
    """That of the list alone, where there is one, since menus also come from JSON."""
    rows = page.rows(reading.settings["output"].get("rows"))
    return " ".join(row.text for row in rows)


def name_for(url: str) -> str:
    """The site, and the last word of the path."""
    site = [
        part
        for part in host_of(url).partition(":")[0].split(".")[:-1]
        if part != "www" and not part.isdigit()
    ]
    path = re.sub(r"\.\w{2,5}$", "", url.partition("?")[0].split("/", 3)[-1] if url.count("/") > 2 else "")
    words = [word for word in re.findall(r"[a-z]{3,}", path.lower()) if word not in ("index", "page", "html")]
    return re.sub(r"[^a-z0-9]+", "_", "_".join([*site[:1], *words[-1:]]).lower()).strip("_")[:60] or "pages"
