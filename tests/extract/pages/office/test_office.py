import io
import subprocess
import sys
from datetime import date

import pytest
from pptx import Presentation

from tests.support.office import docx, paragraph, pptx, run
from tests.support.pages import FORMATS, content, extract, words
from tests.support.site import Reply, links, with_etag
from tests.support.tables import xlsx
from webscraper_node.extract.pages.office import reading
from webscraper_node.extract.pages.office.package import RELATIONSHIP

WORD = "application/vnd.openxmlformats-officedocument.wordprocessingml.document"
STYLES = (
    '<w:style w:type="paragraph" w:styleId="berschrift1"><w:name w:val="heading 1"/></w:style>'
    '<w:style w:type="paragraph" w:styleId="Own"><w:name w:val="Own"/><w:pPr><w:outlineLvl w:val="1"/></w:pPr></w:style>'
)
NUMBERING = "".join(
    f'<w:abstractNum w:abstractNumId="{number}"><w:lvl w:ilvl="0"><w:start w:val="1"/><w:numFmt w:val="{form}"/>'
    f'<w:lvlText w:val="{label}"/></w:lvl></w:abstractNum>'
    f'<w:num w:numId="{number}"><w:abstractNumId w:val="{number}"/></w:num>'
    for number, form, label in [(1, "decimal", "%1."), (2, "bullet", "o"), (3, "lowerLetter", "(%1)")]
)


def item(text, number):
    return paragraph(text, f'<w:numPr><w:ilvl w:val="0"/><w:numId w:val="{number}"/></w:numPr>')


def row(*cells):
    return (
        "<w:tr>"
        + "".join(f"<w:tc><w:tcPr>{how}</w:tcPr>{paragraph(text)}</w:tc>" for text, how in cells)
        + "</w:tr>"
    )


def guide():
    table = [
        row(("Tea", ""), ("Size", "")),
        row(("Assam", '<w:vMerge w:val="restart"/>'), ("S", "")),
        row(("", "<w:vMerge/>"), ("L", "")),
    ]
    body = [
        paragraph("Brewing", '<w:pStyle w:val="berschrift1"/>'),
        *(item("Boil", 1), paragraph("Take care"), item("Pour", 1)),
        paragraph("Sizes", '<w:pStyle w:val="Own"/>'),
        *(item("Tins", 2), item("Bags", 3), f"<w:tbl>{''.join(table)}</w:tbl>"),
    ]
    facts = "<dc:creator>Harbour Tea</dc:creator><dcterms:created>2025-06-03T12:00:00Z</dcterms:created>"
    return docx("".join(body), facts, styles=STYLES, numbering=NUMBERING)


def test_a_word_file_keeps_its_headings_numbers_and_merged_cells():
    assert content(guide(), "turbohtml").strip().split("\n\n") == [
        *("# Brewing", "1. Boil", "Take care", "2. Pour", "## Sizes", "- Tins", "(a) Bags"),
        "| Tea | Size |\n| --- | --- |\n| Assam | S |\n| Assam | L |",
    ]


@pytest.mark.parametrize("format_", FORMATS)
def test_text_outside_a_word_files_paragraphs_is_there_once(format_):
    box = f"<w:pict><v:textbox><w:txbxContent>{paragraph('Boxed')}</w:txbxContent></v:textbox></w:pict>"
    more = (
        f'<w:r><mc:AlternateContent><mc:Choice Requires="v">{box}</mc:Choice><mc:Fallback>{box}</mc:Fallback>'
        f"</mc:AlternateContent></w:r><w:ins>{run('Added ')}</w:ins><w:moveTo>{run('Moved ')}</w:moveTo>"
        f'<w:moveFrom>{run("Moved ")}</w:moveFrom><w:fldSimple w:instr="TITLE">{run("Field ")}</w:fldSimple>'
        "<m:oMath><m:f><m:num><m:r><m:t>1</m:t></m:r></m:num><m:den><m:r><m:t>2</m:t></m:r></m:den></m:f></m:oMath>"
        f'{run(" ")}<w:r><w:footnoteReference w:id="2"/></w:r>'
    )
    note = f'<w:footnote w:id="2">{paragraph("Noted")}</w:footnote>'
    body = docx(paragraph("Body ", more=more), footnotes=note, header=paragraph("Draft"))
    assert sorted(words(body, format_)) == sorted(
        ["Body", "Added", "Moved", "Field", "1/2", "[1]", "Boxed", "Noted", "Draft"]
    )


def test_a_link_that_is_a_field_keeps_its_target_and_one_without_a_target_keeps_its_text():
    begin, middle, end = (
        f'<w:r><w:fldChar w:fldCharType="{kind}"/></w:r>' for kind in ("begin", "separate", "end")
    )
    field = '<w:r><w:instrText>HYPERLINK "tea.html" \\l "green" \\o "A tip"</w:instrText></w:r>'
    lost = f'<w:hyperlink xmlns:r="{RELATIONSHIP.strip("{}")}" r:id="gone">{run(" and more")}</w:hyperlink>'
    body = docx(paragraph("", more=begin + field + middle + run("Green") + end + lost))
    assert content(body, "turbohtml").strip() == "[Green](https://example.test/docs/tea.html#green) and more"


def test_slides_keep_lists_notes_groups_tables_and_charts():
    assert content(pptx(), "turbohtml").strip().split("\n\n") == [
        *("## Kinds", "- Green\n  - Sencha\n- Black", "> Pour a cup \\<now>", "## Slide 2", "In a group"),
        "| Tea | Size |\n| --- | --- |\n| Assam | S |\n| Assam | L |",
        "|  | Sold |\n| --- | --- |\n| May | 4 |\n| June | 7 |",
    ]


def test_a_crawl_reads_them_under_any_type_and_says_why_some_give_nothing(project, site):
    def compound(stream):
        return b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1" + bytes(600) + stream.encode("utf-16-le")

    types = [
        WORD,
        "application/zip",
        "application/msword",
        "application/force-download",
        "text/html",
        "text/plain",
    ]
    files = {
        f"/{at}": Reply(docx(paragraph(f"File {at}")), content_type=each) for at, each in enumerate(types)
    }
    unread = {
        "/a.doc": (compound("WordDocument"), "application/msword", "old_format"),
        "/a.ppt": (compound("PowerPoint Document"), "application/vnd.ms-powerpoint", "old_format"),
        "/locked.docx": (compound("EncryptedPackage"), WORD, "document_encrypted"),
        "/cut.docx": (guide()[:-300], WORD, "bad_document"),
        "/broken.docx": (docx("<w:p>"), WORD, "bad_document"),
        "/a.xlsx": (xlsx(Tea=[["a"]]), "application/octet-stream", "content_type"),
        "/empty.bin": (b"", "application/zip", "content_type"),
    }
    files |= {"/guide": Reply(guide(), content_type=WORD)}
    files |= {path: Reply(body, content_type=type_) for path, (body, type_, _) in unread.items()}
    site.serve(files)
    site["/"] = links(*files)
    result = project.run([site.url()], "recursive", output={"metadata": True})
    assert [text.strip() for text in result.column("content")[1:-1]] == [
        f"File {at}" for at in range(len(types))
    ]
    found = [result.records[-1][name] for name in ("title", "author", "published")]
    assert found == ["Brewing", "Harbour Tea", date(2025, 6, 3)]
    assert [result.reason(site.url(path)) for path in unread] == [reason for *_, reason in unread.values()]


def test_chunks_say_their_slide_also_when_the_file_has_not_changed(project, site):
    site["/a.pptx"] = with_etag(pptx())
    for change in ("new", "unchanged"):
        result = project.run([site.url("/a.pptx")], output={"chunk": {}, "main_only": True}, incremental=True)
        found = [
            [record[name] for name in ("title", "headings", "first_page", "last_page", "_change")]
            for record in result.records
        ]
        assert found == [["Tea in 2026", ["Kinds"], 1, 1, change], ["Tea in 2026", ["Slide 2"], 2, 2, change]]


@pytest.mark.parametrize(
    ("body", "max_bytes"),
    [(" " * 2_000_000, 1_000_000), ("<w:p/>" * 2_000_001, 10**8), ("<w:tr/>" * 400_001, 10**8)],
    ids=["bytes", "elements", "text"],
)
def test_a_small_file_that_expands_too_far_is_refused(body, max_bytes):
    assert extract(docx(body), max_bytes=max_bytes).reason == "too_large"


def test_without_the_extra_the_ledger_says_how_to_install_it(monkeypatch, request):
    monkeypatch.setattr(reading, "find_spec", lambda name: None)
    reading._missing_extra.cache_clear()
    request.addfinalizer(reading._missing_extra.cache_clear)
    problem = extract(guide())
    assert (problem.reason, "pip install '.[office]'" in problem.detail) == ("missing_extra", True)


def test_a_worker_that_reads_html_loads_none_of_the_libraries():
    code = "import sys, webscraper_node.extract.pages.extractor; print({'mammoth', 'pptx', 'pypdfium2', 'lxml'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"


def test_a_row_that_starts_in_a_later_column_keeps_its_cells_there():
    late = row(("c", "")).replace("<w:tr>", '<w:tr><w:trPr><w:gridBefore w:val="2"/></w:trPr>')
    body = docx(f"<w:tbl>{row(('A', ''), ('B', ''), ('C', ''))}{late}</w:tbl>")
    assert content(body, "turbohtml").strip().endswith("|  |  | c |")


@pytest.mark.parametrize(
    ("font", "stored", "shown"), [("Symbol", "m", "μ"), ("Symbol", "\uf0b3", "≥"), ("Arial", "m", "m")]
)
def test_text_in_a_symbol_font_is_read_as_it_is_shown(font, stored, shown):
    symbol = f'<w:r><w:rPr><w:rFonts w:ascii="{font}"/></w:rPr><w:t>{stored}</w:t></w:r>'
    assert content(docx(paragraph("5 ", more=symbol + run("g"))), "text").strip() == f"5 {shown}g"
    deck = Presentation()
    title = deck.slides.add_slide(deck.slide_layouts[0]).shapes.title.text_frame.paragraphs[0]
    title.text = stored
    title.runs[0].font.name = font
    deck.save(data := io.BytesIO())
    assert content(data.getvalue(), "text").strip() == shown
