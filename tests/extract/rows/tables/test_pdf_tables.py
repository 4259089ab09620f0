import pytest

from tests.support.pdfs import drawn, pdf
from tests.support.tables import archive, extract, grid
from webscraper_node.extract.pages.pdf import reading

HEADER = ["Tea", "Year", "Tonnes"]
ROWS = [[f"Green {chr(65 + n)}", str(2000 + n), f"{n}.5"] for n in range(8)]


def text(words, x, y):
    return f"BT /F1 10 Tf {x} {y} Td ({words}) Tj ET "


def table(rows, rules="", top=700, step=30):
    """A line break in a cell wraps it."""
    bottom = top - step * len(rows)
    stream = "".join(
        text(line, 64 + 100 * column, top - step * row - 12 - 12 * number)
        for row, cells in enumerate(rows)
        for column, cell in enumerate(cells)
        for number, line in enumerate(cell.splitlines())
    )
    for x in range(60, 361, 100) if "|" in rules else ():
        stream += f"{x} {top} m {x} {bottom} l S "
    for y in range(bottom, top + 1, step) if "-" in rules else (top, top - step, bottom) if rules else ():
        stream += f"60 {y} 300 0.5 re f "
    return stream


@pytest.mark.parametrize("rules", ["", "-", "|", "|-"])
@pytest.mark.parametrize("repeated", [[], [HEADER]])
@pytest.mark.parametrize("turn", ["", "0 1 -1 0 780 0 cm "])
def test_a_table_goes_on_over_pages(rules, repeated, turn):
    pages = [
        text("The harvest", 60, 740) + table([HEADER, *ROWS[:4]], rules, step=16) + text("Page 1", 60, 300),
        text("Yearly report", 60, 760) + table([*repeated, *ROWS[4:]], rules, step=16),
    ]
    assert grid(drawn(*(turn + page for page in pages))) == [HEADER, *ROWS]


@pytest.mark.parametrize("rules", ["", "|-"])
def test_wrapped_text_stays_in_its_cell(rules):
    rows = [HEADER, ["Earl Grey with\nlemon", "2020", "1"], ["Oolong", "", "2"], *ROWS[:2]]
    assert grid(drawn(table(rows, rules)))[1:3] == [
        ["Earl Grey with lemon", "2020", "1"],
        ["Oolong", None, "2"],
    ]


@pytest.mark.parametrize(
    "second",
    [
        text("Table 2", 60, 720) + table([HEADER, *ROWS[4:]], "|-"),
        table([["Jam", "Price", "Jars"], *ROWS[4:]], "|-"),
    ],
    ids=["caption", "header"],
)
def test_another_table_on_the_next_page_is_not_joined(second):
    result = extract(drawn(table([HEADER, *ROWS[:4]], "|-"), second), "all=true")
    assert [record["_table"] for record in result.records] == ["table 1, page 1"] * 4 + [
        "table 2, page 2"
    ] * 4


def test_rows_after_an_empty_line_belong_to_the_table_above():
    page = table([HEADER, *ROWS[:4]], step=14) + text("Later", 64, 590) + table(ROWS[4:6], top=585, step=14)
    assert grid(drawn(page + table(ROWS[6:7], top=500)))[5:] == [["Later", None, None], *ROWS[4:7]]


def test_a_repeated_header_joins_pages_that_have_a_long_head():
    head = "".join(text("The office of statistics", 60, 800 - 12 * line) for line in range(6))
    pages = (head + table([HEADER, *rows], "|-") for rows in (ROWS[:4], ROWS[4:]))
    assert grid(drawn(*pages)) == [HEADER, *ROWS]


def test_dots_that_lead_to_a_figure_are_not_data():
    rows = [HEADER, *([f"{tea} . . . . . . . . . .", *rest] for tea, *rest in ROWS)]
    assert grid(drawn(table(rows, step=14))) == [HEADER, *ROWS]


@pytest.mark.parametrize(
    ("body", "reason"),
    [
        (pdf("Only some words,\non three\nlines."), "no_table"),
        (pdf(""), "pdf_scanned"),
        (pdf("Secret", password="x"), "pdf_encrypted"),
        (b"%PDF-1.7 cut short", "bad_pdf"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_pdf_without_a_table_says_why(body, reason):
    result = extract(body)
    assert getattr(result, "problem", result).reason == reason


def test_without_the_extra_a_pdf_costs_only_its_url(monkeypatch):
    monkeypatch.setattr(reading, "find_spec", lambda name: None)
    reading.reject_pdf_early.cache_clear()
    try:
        alone, packed = extract(pdf("a")), extract(archive({"a.pdf": pdf("a")}))
    finally:
        reading.reject_pdf_early.cache_clear()
    assert (alone.reason, packed.reason, packed.detail[:6]) == ("missing_extra", "missing_extra", "a.pdf:")
