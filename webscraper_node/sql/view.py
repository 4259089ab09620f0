"""A table as a view over WebGetColumns, with named and typed columns."""

from webscraper_node.columns.convert import Spelling
from webscraper_node.engine.tables import Candidate
from webscraper_node.sql.functions import reader_name
from webscraper_node.text.sql import literal, quoted


def create_view(name: str, table: Candidate, parse_url: str, config: str | None) -> str:
    lines = []
    for number, (column, type_) in enumerate(table.columns.items()):
        if column in table.notes:
            lines.append(f"    -- Text, since {table.notes[column].rpartition('; set ')[0]}.")
        typed = _typed(f"Cells[{number + 1}]", type_.kind, table.spellings[column])
        lines.append(f"    {typed} AS {quoted(column)}{',' * (number + 1 < len(table.columns))}")
    arguments = ", ".join(map(literal, (parse_url, table.criteria, config)))
    return "\n".join(
        [
            f"CREATE VIEW {'.'.join(map(quoted, name.split('.')))} AS",
            "SELECT",
            *lines,
            f"FROM WebGetColumns({arguments}, [{', '.join(map(literal, table.columns))}]);",
        ]
    )


def _typed(value: str, kind: str, spelling: Spelling) -> str:
    if kind == "string":
        return f"nullif({value}, '')"
    if kind in ("date", "timestamp") and spelling.day_first is not None:
        value += f", day_first := {str(spelling.day_first).lower()}"
    elif kind in ("integer", "float", "decimal") and spelling.decimal_mark == ",":
        value += ", decimal_mark := ','"
    return f"{reader_name(kind)}({value})"
