"""What a click on a page proposes, and the settings that take it."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any

from webscraper_node.config.base import COMMA_SEPARATED, as_typed
from webscraper_node.designer.model.draft import Draft, Settings
from webscraper_node.designer.model.naming import first_free
from webscraper_node.detect.more_rows import more_button
from webscraper_node.detect.page import Page, Part
from webscraper_node.detect.pointing import link_at, matches, propose_field, repeating_rows
from webscraper_node.detect.proposal import Proposal, run_proposal
from webscraper_node.detect.ranking import Ranking
from webscraper_node.errors import ConfigError
from webscraper_node.extract.next_page import NextLink
from webscraper_node.extract.pager.finder import find_pager
from webscraper_node.text.selectors import check_selector, is_xpath


class Picks:
    def __init__(self, draft: Draft, page: Page) -> None:
        self._draft = draft
        self.page = page

    @property
    def takes_fields(self) -> bool:
        return str(self._draft.value("output.format")).strip().lower() == "fields"

    @property
    def rows(self) -> str | None:
        return self._draft.value("output.rows") or None

    def field_at(self, part: Part, attribute: str | None = None) -> Proposal | None:
        """None if the element is outside the rows. The first field finds the rows."""
        reads_the_page = any(map(_selectors_in, self._fields().values()))
        rows = self.rows if self.rows or reads_the_page else repeating_rows(part, self._ranking)
        if rows and not matches(self.page, rows):
            return None
        attribute = attribute or ("src" if part.tag == "img" else None)
        return propose_field(part, rows, attribute, self._fields())

    def with_selectors(self, proposal: Proposal, selectors: Sequence[str]) -> Proposal:
        """The same field, as the user has edited it."""
        (field,) = proposal.fields
        if not selectors:
            raise ConfigError("Give a selector")
        if len(selectors) > 1 and any(map(is_xpath, selectors)):
            raise ConfigError("Give one XPath, or CSS selectors only")
        how = field.alternatives[0]._replace(css=None, xpath=None)
        try:
            alternatives = tuple(
                how._replace(xpath=each) if is_xpath(each) else how._replace(css=each)
                for each in map(check_selector, selectors)
            )
        except ValueError as error:
            raise ConfigError(str(error)) from None
        return run_proposal([self.page], proposal.rows, [replace(field, alternatives=alternatives)])

    def adding_field(self, proposal: Proposal, name: str) -> Settings:
        """With its pin, if it has one. A name that is taken gets a number.

        Only the node's own columns start with an underscore.
        """
        (field,), fields = proposal.fields, self._fields()
        name = first_free(
            name.strip().lstrip("_") or field.name,
            {*fields, *(self._draft.value("columns") or ())}.__contains__,
        )
        settings = field.settings["css"] if list(field.settings) == ["css"] else field.settings
        pins = {name: proposal.columns[field.name]} if field.pin else {}
        return {
            **({"columns": pins | (self._draft.value("columns") or {})} if pins else {}),
            "output.rows": proposal.rows,
            "output.fields": fields | {name: as_typed(settings)},
        }

    def adding_tag(self, setting: str, selector: str) -> Settings:
        return {f"output.{setting}": list(dict.fromkeys([*self._tags(setting), selector]))}

    def paging_at(self, part: Part) -> Settings | None:
        """If the element is in the page's pager, and the source can be paged."""
        page = self.page
        url = self._draft.find("source.paging") and self.next_url
        if not url:
            return None
        link, pager = link_at(part), find_pager(page.document, page.response.final_url)
        is_next = link and page.resolver[link.attr("href")] == url
        around = page.part(pager.element) if pager else None
        is_in_pager = around and around.holds(part) and not around.headings and not around.images
        return {"source.paging": {"method": "next_link"}} if is_next or is_in_pager else None

    def paging_by(self, part: Part) -> Settings | None:
        """For a link that the user says leads to the next page."""
        link = link_at(part) if self._draft.find("source.paging") else None
        found = link and propose_field(link, None, "href")
        if not (found and (selectors := selectors_of(found))):
            return None
        return {"source.paging": {"method": "next_link", "selector": selectors[0]}}

    def loading_more_at(self, part: Part) -> Settings | None:
        """If the element is in the button that adds rows to the list."""
        selector = self.rows and more_button(self.page, self.rows)
        if not (selector and any(each.holds(part) for each in matches(self.page, selector))):
            return None
        return {"browser.render": "always", "browser.click": selector}

    @cached_property
    def next_url(self) -> str | None:
        url: str | None = NextLink(None).read(self.page.response._replace(document=self.page.document))[0]
        return url

    def taken(self, rows: str | None) -> dict[str, list[Part]]:
        """What the settings take now, by the mark that it gets."""
        if not self.takes_fields:
            return {
                mark: self.matching(self._tags(name), None)
                for mark, name in (("kept", "include_tags"), ("dropped", "exclude_tags"))
            }
        fields = map(_selectors_in, self._fields().values())
        return {
            "row": matches(self.page, rows) if rows else [],
            "kept": [part for selectors in fields for part in self.matching(selectors, rows)],
        }

    def matching(self, selectors: Sequence[str], rows: str | None) -> list[Part]:
        if not self.takes_fields:
            return [part for selector in selectors for part in matches(self.page, selector)]
        if not selectors:
            return []
        found = matches(self.page, selectors[0] if is_xpath(selectors[0]) else selectors, rows)
        return found if rows else found[:1]

    @cached_property
    def _ranking(self) -> Ranking:
        return Ranking(self.page)

    def _fields(self) -> dict[str, Any]:
        fields = self._draft.value("output.fields")
        return {name: field for name, field in fields.items() if name} if isinstance(fields, dict) else {}

    def _tags(self, setting: str) -> list[str]:
        tags = COMMA_SEPARATED.func(self._draft.value(f"output.{setting}") or [])  # type: ignore[call-arg]
        return [tag for tag in tags if isinstance(tag, str)]


def selectors_of(proposal: Proposal) -> list[str]:
    return _selectors_in(proposal.fields[0].settings)


def _selectors_in(field: Any) -> list[str]:
    """Of an entry of `output.fields`, in any of its forms. A constant has none."""
    given = field.get("css") or field.get("xpath") if isinstance(field, dict) else field
    return [
        each for each in (given if isinstance(given, list) else [given]) if each and isinstance(each, str)
    ]
