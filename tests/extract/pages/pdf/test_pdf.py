import io
from datetime import date

import pytest
from PIL import Image
from pypdf import PdfWriter

from tests.support.pages import content
from tests.support.pdfs import pdf
from tests.support.site import Reply, links, picture
from webscraper_node.extract.pages.pdf import reading as reader


def served(body, content_type="application/pdf"):
    return Reply(body, content_type=content_type)


def test_a_crawl_takes_linked_pdfs_and_says_why_some_give_nothing(project, site):
    facts = {"Title": "Prices", "Author": "Harbour Tea", "CreationDate": "D:20250603120000+01'00'"}
    files = {
        "/prices.pdf": served(pdf("Café €4\nTea €3", "Second page", **facts)),
        "/download": served(pdf("Sent as bytes"), "application/octet-stream"),
        "/no-copying.pdf": served(pdf("Opens for anyone", password="")),
        "/locked.pdf": served(pdf("Secret", password="sesame")),
        "/scan.pdf": served(picture("PDF")),
        "/cut.pdf": served(pdf("Cut short")[:200]),
    }
    urls = site.serve(files)
    site["/"] = links(*files)
    result = project.run([site.url()], "recursive", output={"metadata": True})
    texts = ["Café €4  \nTea €3\n\nSecond page", "Sent as bytes", "Opens for anyone"]
    assert result.column("content")[1:] == texts
    found = [result.records[1][name] for name in ("title", "author", "published", "content_type")]
    assert found == ["Prices", "Harbour Tea", date(2025, 6, 3), "application/pdf"]
    assert [result.reason(url) for url in urls[3:]] == ["pdf_encrypted", "pdf_scanned", "bad_pdf"]


@pytest.mark.parametrize("content_type", ["text/html", "text/plain", ""])
def test_a_pdf_is_known_by_its_bytes(content_type):
    assert content(pdf("One", "Two"), "tags_json", content_type=content_type) == {"p": ["One", "Two"]}


def test_a_word_hyphenated_at_the_end_of_a_line_is_whole():
    assert content(pdf("A long infu-\nsion is bitter")) == "A long infusion is bitter"


def test_without_the_extra_the_ledger_says_how_to_install_it(project, site, monkeypatch, request):
    monkeypatch.setattr(reader, "find_spec", lambda name: None)
    reader.reject_pdf_early.cache_clear()
    request.addfinalizer(reader.reject_pdf_early.cache_clear)
    (url,) = site.serve({"/a.pdf": served(pdf("Text"))})
    line = project.run([url]).line(url)
    assert (line["outcome"], line["reason"]) == ("skipped", "missing_extra")
    assert "pip install '.[pdf]'" in line["detail"]


def test_pages_that_are_only_pictures_are_named_and_blank_ones_are_not(project, site):
    Image.new("RGB", (40, 40)).save(scan := io.BytesIO(), "PDF")
    writer = PdfWriter(io.BytesIO(pdf("Cover", "")))
    writer.append(scan)
    writer.write(mixed := io.BytesIO())
    result = project.run(site.serve({"/a.pdf": Reply(mixed.getvalue(), content_type="application/pdf")}))
    assert (result.column("content"), result.reason(site.url("/a.pdf"))) == (["Cover"], "pdf_pictures")
    (warning,) = result.report.warnings()
    assert warning.endswith("no OCR: 3")
