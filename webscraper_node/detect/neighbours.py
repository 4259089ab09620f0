"""Records that go on beside their row, as a `<dt>` does in its `<dd>`, or one table row in the next."""

from collections import Counter
from collections.abc import Collection, Sequence
from itertools import islice

from turbohtml import Element

from webscraper_node.detect.page import Part
from webscraper_node.detect.proposal import ProposedField
from webscraper_node.detect.slots import column_name, free_name
from webscraper_node.detect.steps import tag_step
from webscraper_node.extract.rows.fields import Field


def fields_beside(rows: Sequence[Part], taken: Collection[str]) -> list[ProposedField]:
    """The text of the neighbour that every row has, and its link if the rows have none."""
    members = set(rows)
    sides = {
        "following": _neighbours(rows, members, "next_siblings"),
        "preceding": _neighbours(rows, members, "previous_siblings"),
    }
    for axis, parts in sides.items():
        kinds = Counter((part.tag, part.classes[:1]) for part in parts)
        if (
            len(rows) > 2
            and list(kinds.values()) == [len(rows)]
            and 2 * len({p.text_hash for p in parts}) > len(rows)
        ):
            first = parts[0]
            path = f"./{axis}-sibling::*[1]/self::{tag_step(first).css}"
            fields = [ProposedField(free_name(column_name(first, first), taken), (Field(xpath=path),))]
            if "link" not in taken and all(part.link for part in parts):
                fields.append(ProposedField("link", (Field(xpath=f"{path}//a/@href"),)))
            return fields
    return []


def _neighbours(rows: Sequence[Part], members: set[Part], side: str) -> list[Part]:
    nearest = (
        row.page.part(element)
        for row in rows
        for element in islice((node for node in getattr(row.element, side) if type(node) is Element), 1)
    )
    return [part for part in nearest if part.letters and part not in members]
