"""What the user is told about the rows that were left out, or that are in doubt."""

from collections.abc import Iterable, Sequence

from webscraper_node.extract.rows.tables.table import Aside, FoundTable, Role
from webscraper_node.model.values import Problem, failed
from webscraper_node.text.excerpts import excerpt

_TEXTS_SHOWN = 10
_FOOTERS = "output.footers keeps it"
_IF_DATA = "if it is data, set output.footers"
# By the role of a row, and whether that is in doubt: what it is called, and the setting that decides.
_WORDING: dict[tuple[Role, bool], tuple[str, str]] = {
    ("title", False): ("a title", ""),
    ("repeat", False): ("a repeat of the header", ""),
    ("units", False): ("units", "skiprowcount=0 in output.criteria keeps it"),
    ("totals", False): ("totals", _FOOTERS),
    ("note", False): ("a note", _FOOTERS),
    ("footer", False): ("a footer", _FOOTERS),
    ("header", True): ("part of the header", "header_rows in output.criteria decides"),
    ("overlong", True): ("split at a separator inside a value, as it is longer than the header", ""),
    ("units", True): ("units", "in output.criteria, skiprowcount=1 drops it and =0 keeps it"),
    ("totals", True): ("totals", _IF_DATA),
    ("note", True): ("a note", _IF_DATA),
}


def accounts_of(asides: Iterable[Aside], names_settings: bool = True) -> list[str]:
    groups: dict[tuple[Role, bool], list[str]] = {}
    for role, text, is_doubtful in asides:
        groups.setdefault((role, is_doubtful), []).append(quoted(text))
    accounts = []
    for (role, is_doubtful), texts in groups.items():
        name, way_out = _WORDING[role, is_doubtful]
        more = f" and {len(texts) - _TEXTS_SHOWN:,} more" if len(texts) > _TEXTS_SHOWN else ""
        account = f"{'kept, but may be' if is_doubtful else 'left out as'} {name}: {', '.join(texts[:_TEXTS_SHOWN])}"
        accounts.append(account + more + (f"; {way_out}" if way_out and names_settings else ""))
    return accounts


def name_of(aside: Aside) -> str:
    return _WORDING[aside.role, aside.is_doubtful][0]


def reason_for(asides: Sequence[Aside]) -> str:
    if any(aside.is_doubtful for aside in asides):
        return "doubtful_row"
    is_text = all(aside.role in ("title", "note", "repeat") for aside in asides)
    return "text_left_out" if is_text else "row_left_out"


def refusal_of(table: FoundTable) -> Problem | None:
    if table.unclear is None:
        return None
    row, height = quoted(table.unclear.text), len(table.header)
    if table.unclear.role == "second header":
        return failed(
            "unclear_table",
            f"the row {row} may start another table, or be data; add tableindex or all=true to "
            f"output.criteria if it starts one, or header_rows={height} if it is data",
        )
    if table.unclear.role == "overlong":
        return failed(
            "unclear_table",
            f"the row {row} is longer than the header, and a value in it may be split at a separator; "
            "if its last cell is a column without a name, add row_names=false to output.criteria",
        )
    if table.unclear.role == "row names":
        return failed(
            "unclear_table",
            f"the header {row} is one cell shorter than the rows; add row_names=true to output.criteria "
            "if the first column has no name, or row_names=false if the last has none",
        )
    return failed(
        "unclear_table",
        f"the row {row} may be a header or data; add header_rows={height} to output.criteria "
        f"if it is a header, or header_rows={height - 1} if it is data",
    )


def quoted(text: str) -> str:
    return repr(excerpt(text, 200))
