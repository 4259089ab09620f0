"""Paragraphs, headings, columns and page numbers."""

import pytest

from tests.support.pages import content
from tests.support.pdfs import pdf, placed
from tests.support.site import Reply

LEFT = "Green tea is steamed soon after\nthe leaves are picked, and so it\nkeeps the colour that it had on\nthe bush, while black tea is left"
RIGHT = "in the air for some hours until\nits leaves have turned dark and\nhave lost the taste of the grass\nthat green tea is known for."


def flowing(*texts):
    return " ".join(texts).replace("\n", " ")


def manual():
    bodies = [
        [
            placed("Kinds of tea", y=740, size=18),
            placed(LEFT, y=700),
            placed("1 Not all of it.", y=90, size=8),
        ],
        [
            placed(RIGHT, y=740),
            placed("Storing", y=660, font="Bold"),
            placed("Keep it dry.", y=640),
        ],
        [
            placed("Brewing", y=740, size=18),
            placed("• Boil water\n• Wait", y=700),
            placed("brew --hot\nserve", y=650, font="Courier"),
        ],
    ]
    return pdf(
        *(
            [
                placed("Harbour Tea handbook", y=810, size=9),
                *body,
                placed(f"Page {number} of 3", y=30, size=9),
            ]
            for number, body in enumerate(bodies, 1)
        )
    )


def test_a_paragraph_runs_on_past_a_footnote_a_footer_and_a_header():
    assert content(manual(), "turbohtml").strip().split("\n\n") == [
        "Harbour Tea handbook",
        "# Kinds of tea",
        flowing(LEFT, RIGHT),
        "1 Not all of it.",
        *("## Storing", "Keep it dry.", "# Brewing", "- Boil water\n- Wait", "```\nbrew --hot\nserve\n```"),
    ]


def woven():
    rows = enumerate(zip(LEFT.split("\n"), RIGHT.split("\n"), strict=True))
    return [
        placed(text, x, 780 - 14 * row) for row, pair in rows for x, text in zip((60, 300), pair, strict=True)
    ]


@pytest.mark.parametrize(
    "parts", [[placed(LEFT), placed(RIGHT, x=300)], [placed(RIGHT, x=300), placed(LEFT)], woven()]
)
def test_two_columns_are_read_in_order_however_they_were_written(parts):
    assert content(pdf(parts)) == flowing(LEFT, RIGHT)


def test_the_rows_of_a_table_stay_lines_also_at_the_ends_of_pages():
    rows = [(f"Tea from the garden number {number}", str(number)) for number in range(1, 16)]
    pages = [
        [
            placed(text, x, 780 - 14 * at)
            for at, row in enumerate(rows[start : start + 5])
            for x, text in zip((60, 400), row, strict=True)
        ]
        for start in (0, 5, 10)
    ]
    assert content(pdf(*pages)).splitlines() == [" ".join(row) for row in rows]


def test_a_hyphen_stays_in_a_compound_that_the_file_has_elsewhere():
    assert content(pdf("A well-known and well-\nknown tea")) == "A well-known and well-known tea"


def test_a_space_made_by_letter_spacing_is_kept():
    page = ["BT /F1 12 Tf 60 780 Td 3.3 Tc (Ad) Tj 0 Tc 18 0 Td (ark tea) Tj ET"]
    assert content(pdf(page, Producer="GPL Ghostscript 10")) == "A dark tea"


def test_tags_chosen_for_a_sites_layout_do_not_empty_a_pdf():
    assert content(manual(), include=["article"], main_only=True) == content(manual())
    assert content(manual(), "tags_json", ["h1", "li"]) == {
        "h1": ["Kinds of tea", "Brewing"],
        "li": ["Boil water", "Wait"],
    }
    assert "Keep it dry." in content(manual(), "tags_json", ["h1", ".text"])["h1"]


@pytest.mark.parametrize("format_", ["markdown", "text"])
def test_chunks_say_their_pages_and_a_node_of_html_has_no_such_columns(project, site, format_):
    urls = site.serve(
        {"/a": Reply("<h1>Tea</h1><p>Green"), "/a.pdf": Reply(manual(), content_type="application/pdf")}
    )
    output = {"format": format_, "chunk": {"size": 100}}
    assert "first_page" not in project.run(urls[:1], output=output).records[0]
    records = project.run(urls, output=output).records

    def place_of(words):
        (record,) = (record for record in records if words in record["content"])
        return record["headings"], record["first_page"], record["last_page"]

    assert (records[0]["first_page"], records[0]["last_page"]) == (None, None)
    assert place_of("is steamed") == (["Kinds of tea"], 1, 1)
    assert place_of("is left in") == (["Kinds of tea"], 1, 2)
    assert place_of("Keep it dry") == (["Kinds of tea", "Storing"], 2, 2)
    assert place_of("Boil") == (["Brewing"], 3, 3)
    assert all(max(record["content"]) < "\U00010000" for record in records)


def test_a_run_is_not_refused_when_a_sites_pdf_has_become_a_page(project, site):
    names = [f"Tea {number}" for number in range(30)]
    pages = ([placed(name, size=18), placed(f"{name} is kept dry and dark.", y=760)] for name in names)
    (url,) = site.serve({"/teas": Reply(pdf(*pages), content_type="application/pdf")})
    assert project.run([url], output={"chunk": {}}).column("first_page") == list(range(1, 31))
    site["/teas"] = "<title>Teas</title>" + "".join(f"<h1>{name}</h1><p>Keep it dry." for name in names)
    assert project.run([url], output={"chunk": {}}).column("headings") == [[name] for name in names]
