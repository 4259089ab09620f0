"""Forms and right-to-left text."""

import io

import pytest
from playwright.sync_api import sync_playwright
from pypdf import PdfWriter
from pypdf.annotations import FreeText
from pypdf.generic import (
    ArrayObject,
    BooleanObject,
    DictionaryObject,
    NameObject,
    NumberObject,
    TextStringObject,
)

from tests.support.pages import content
from tests.support.pdfs import pdf
from tests.support.site import Reply
from webscraper_node.extract.pages.pdf.reading_order import in_reading_order


def pdf_object(value):
    if isinstance(value, dict):
        return DictionaryObject({NameObject(f"/{name}"): pdf_object(each) for name, each in value.items()})
    if isinstance(value, list):
        return ArrayObject(map(pdf_object, value))
    if isinstance(value, int):
        return NumberObject(value)
    return NameObject(value) if value.startswith("/") else TextStringObject(value)


def filled(labels, *fields):
    """Each field has the line that it stands on, and its left edge."""
    writer = PdfWriter(io.BytesIO(pdf(labels)))
    writer.root_object[NameObject("/AcroForm")] = form = pdf_object({"Fields": []})
    for number, (line, left, entries) in enumerate(fields):
        box = [left, 777 - 14 * line, left + 12, 790 - 14 * line]
        widget = pdf_object({"Subtype": "/Widget", "T": f"f{number}", "Rect": box, "FT": "/Tx"} | entries)
        form["/Fields"].append(writer.add_annotation(0, widget).indirect_reference)
    writer.add_annotation(0, FreeText(text="Typed on top", rect=(60, 100, 200, 120)))
    writer.write(data := io.BytesIO())
    return data.getvalue()


def test_the_placeholder_of_an_xfa_form_is_not_stored(project, site):
    writer = PdfWriter(io.BytesIO(pdf("Please wait...\nUpgrade to the latest version of Adobe Reader.")))
    writer.root_object[NameObject("/AcroForm")] = pdf_object({"Fields": [], "XFA": []})
    writer.root_object[NameObject("/NeedsRendering")] = BooleanObject(True)
    writer.write(data := io.BytesIO())
    site["/form.pdf"] = Reply(data.getvalue(), content_type="application/pdf")
    result = project.run([url := site.url("/form.pdf")])
    assert (result.records, result.reason(url)) == ([], "content_type")


def test_a_forms_values_stand_beside_their_labels():
    body = filled(
        "Name:          City:\nNotes\n\nGift wrap\nNewsletter\nTea:\nPIN:\nA long infu-\nsion",
        (0, 160, {"V": "Zürich"}),
        (0, 100, {"V": "Harbour Tea"}),
        (2, 60, {"V": "At the door\rRing twice"}),
        (3, 40, {"FT": "/Btn", "V": "/Yes", "AS": "/Yes"}),
        (4, 40, {"FT": "/Btn", "V": "/Off", "AS": "/Off"}),
        (5, 100, {"FT": "/Ch", "Ff": 1 << 17, "V": "g", "Opt": [["b", "Black"], ["g", "Green"]]}),
        (6, 100, {"V": "1234", "Ff": 1 << 13}),
        (6, 200, {"V": "hidden", "F": 2}),
    )
    assert content(body).splitlines() == [
        "Name: Harbour Tea City: Zürich",
        *("Notes", "At the door", "Ring twice"),
        *("[x] Gift wrap", "[ ] Newsletter", "Tea: Green", "PIN:", "A long infusion", "Typed on top"),
    ]


def test_right_to_left_text_printed_by_chromium_is_in_reading_order(chromium):
    lines = [
        "الشاي الأخضر مشروب لذيذ وصحي.",
        "سعر الكيلو 120.50 ريال (مع الضريبة) من Harbour Tea في عام 2026.",
        "العدد ١٢٣ والخصم 15% فقط",
        "המחיר 45 שקלים (כולל מס) אצל Harbour Tea בשנת 2026!",
    ]
    english = "Green tea is תה ירוק in Hebrew (see page 3)."
    with sync_playwright() as driver:
        page = driver.chromium.launch(executable_path=chromium).new_page(offline=True)
        paragraphs = "".join(f"<p dir=rtl>{line}</p>" for line in lines)
        page.set_content(f"<body style='font-family: DejaVu Sans'>{paragraphs}<p>{english}")
        body = page.pdf()
    assert content(body).splitlines() == [*lines, english]


@pytest.mark.parametrize("brackets", ["()", ")("])
def test_brackets_are_right_whether_named_by_shape_or_by_meaning(brackets):
    glyphs = [brackets[0], *"050-123", " ", *"קורי", brackets[1], " ", *"הת"]
    assert in_reading_order(glyphs, True) == "תה (ירוק 050-123)"


def test_columns_and_a_tall_table_printed_by_chromium_keep_their_words(chromium):
    paragraphs = [
        " ".join(f"step {number} of part {part} tells how the leaves are dried," for number in range(12))
        + " and ends."
        for part in range(20)
    ]
    hebrew = " ".join(["תה ירוק הוא משקה טעים ובריא מאוד"] * 20) + "."
    rows = [("North", "Earl Grey", str(2000 + number), str(number * 977)) for number in range(100)]
    pages = {
        "<div style='columns: 2'><p>" + "<p>".join(paragraphs): paragraphs,
        f"<p dir=rtl style='font-family: DejaVu Sans'>{hebrew}": [hebrew],
        "<h1>Sales</h1><table cellpadding=5>" + "".join("<tr><td>" + "<td>".join(row) for row in rows): [
            "Sales",
            *map(" ".join, rows),
        ],
    }
    with sync_playwright() as driver:
        page = driver.chromium.launch(executable_path=chromium).new_page(offline=True)
        for html, lines in pages.items():
            page.set_content(html)
            assert content(page.pdf()).splitlines() == lines
