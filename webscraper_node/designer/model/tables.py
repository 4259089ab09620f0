"""The settings that take another of a page's tables."""

from webscraper_node.designer.model.draft import Draft, Settings
from webscraper_node.designer.model.pins import pins_for
from webscraper_node.engine.tables import Candidate
from webscraper_node.text.criteria import squashed

_TIDYING = ("header_rows", "row_names", "skiprowcount", "copywhenblank", "excludecolumns")


def taking_table(draft: Draft, table: Candidate) -> Settings:
    """The typed terms that tidy a table stay. The pins of columns that this one lacks go."""
    typed = _terms(draft.value("output.criteria"))
    tidying = [term for term in typed if _is_tidying(term)]
    if is_taken(draft, table):
        return {"output.criteria": draft.value("output.criteria")}
    return {
        "columns": pins_for(table.columns, draft.value("columns")),
        "output.criteria": " && ".join(dict.fromkeys([*_terms(table.criteria), *tidying])),
    }


def without_column(draft: Draft, name: str) -> Settings:
    terms = [*_terms(draft.value("output.criteria")), f"excludecolumns={name}"]
    return {"output.criteria": " && ".join(dict.fromkeys(terms))}


def dropped_columns(criteria: object) -> set[str]:
    terms = (term.partition("=") for term in _terms(criteria))
    return {name.strip() for key, _, name in terms if squashed(key) == "excludecolumns"}


def is_taken(draft: Draft, table: Candidate) -> bool:
    return _picking(draft.value("output.criteria")) == _picking(table.criteria)


def picks_a_table(draft: Draft) -> bool:
    return bool(_picking(draft.value("output.criteria")))


def _picking(criteria: object) -> set[str]:
    return {term for term in _terms(criteria) if not _is_tidying(term)}


def _terms(criteria: object) -> list[str]:
    return [term.strip() for term in str(criteria or "").split("&&") if term.strip()]


def _is_tidying(term: str) -> bool:
    return squashed(term.partition("=")[0]) in _TIDYING
