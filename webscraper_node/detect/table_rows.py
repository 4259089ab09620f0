"""Which rows of a page's tables belong together. Their markup does not tell, as all tables are built alike."""

from collections import Counter
from collections.abc import Hashable

from webscraper_node.detect.page import Page, Part

_HEADINGS_ROW = "tr:has(> th + th), tr:first-child:has(> th):not(:has(> td))"


class Tables:
    def __init__(self, page: Page) -> None:
        rows: dict[Part | None, list[Part]] = {}
        for part in page.shown:
            if part.tag == "tr" and part.children:
                rows.setdefault(table_of(part), []).append(part)
        corners = Counter(each[0].children[0].text_hash for each in rows.values())
        self._kinds: dict[Part | None, Hashable] = {}
        for table, own in rows.items():
            if table and (header := table.element.select_one(_HEADINGS_ROW)) is not None:
                self._kinds[table] = page.part(header).text_hash
            # Tables that start with the same label are a record each, as in "Name: ...", "Price: ...".
            elif table and _is_grid(own) and corners[own[0].children[0].text_hash] == 1:
                self._kinds[table] = table.classes[:1] or table, len(own[0].children)

    def kind(self, part: Part) -> Hashable:
        """Equal for tables whose headings, or else whose classes, say that they hold one list."""
        return self._kinds.get(part)

    def is_list(self, part: Part) -> bool:
        """Whether it is a table whose rows are records, or a box that holds little else."""
        inner: Part | None = part if self._kinds else None
        while inner and inner not in self._kinds:
            inner = next((child for child in inner.children if child.letters > 0.8 * part.letters), None)
        return inner is not None and (inner.headings, inner.images) == (part.headings, part.images)


def table_of(part: Part) -> Part | None:
    return next((each for each in part.lineage() if each.tag == "table"), None)


def _is_grid(rows: list[Part]) -> bool:
    """Unlike a table that lays out one card, it has rows of one width that hold the same things."""
    forms = {(len(row.children), bool(row.images), bool(row.headings)) for row in rows}
    return len(rows) > 1 and len(forms) == 1 and len(rows[0].children) > 1
