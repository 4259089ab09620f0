"""A file of the wrong kind is called by its name, wherever it is brought."""

import io
import zipfile

import pytest
from openpyxl import Workbook

from webscraper_node import ConfigError, load_node
from webscraper_node.config.files.loading import load_connections
from webscraper_node.sources.inputs.parameters import rows_of_files
from webscraper_node.sources.inputs.url_list import read_list

URL = "https://example.test/a"
OFFICE_XML = '<?xml version="1.0"?>\r\n<?mso-application progid="{}"?>\r\n'


def zipped(*names):
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w") as archive:
        for name in names:
            archive.writestr(name, URL)
    return data.getvalue()


def workbook():
    book, data = Workbook(), io.BytesIO()
    book.active.append([URL])
    book.save(data)
    return data.getvalue()


DOCUMENTS = {
    "docx": (zipped("[Content_Types].xml", "word/document.xml"), "a Word or Writer document"),
    "doc": (
        b"\xd0\xcf\x11\xe0" + bytes(508) + "WordDocument".encode("utf-16-le"),
        "a Word or Writer document",
    ),
    "Word's XML": (
        (OFFICE_XML.format("Word.Document") + f'<p><r Type="http://no.test/rel"/><t>{URL}</t></p>').encode(),
        "a Word or Writer document",
    ),
    "zip": (zipped("urls.txt"), "a zip archive"),
    "pdf": (b"%PDF-1.7\n", "a PDF"),
}


@pytest.mark.parametrize("name", DOCUMENTS)
def test_a_document_is_no_list_no_parameters_and_no_yaml(tmp_path, name):
    data, kind = DOCUMENTS[name]
    (path := tmp_path / "connections.yaml").write_bytes(data)
    for read in (
        lambda: list(read_list(data, "brought")),
        lambda: rows_of_files([("brought", data)]),
        lambda: load_node(path),
        lambda: load_connections(tmp_path),
    ):
        with pytest.raises(ConfigError, match=f" is {kind}.*; save"):
            read()


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (workbook(), "is a spreadsheet, not a text file; save the sheet as CSV"),
        (f'<!DOCTYPE NETSCAPE-Bookmark-file-1><DL><DT><A HREF="{URL}">a</A></DL>'.encode(), "is a web page"),
    ],
    ids=["xlsx", "bookmarks"],
)
def test_a_list_in_another_form_is_told_the_way_out(data, message):
    with pytest.raises(ConfigError, match=message):
        list(read_list(data, "brought"))


def test_excels_xml_gives_the_targets_of_its_cells():
    cell = f'<Cell ss:HRef="{URL}"><Data>Prices</Data></Cell>'
    text = OFFICE_XML.format("Excel.Sheet") + f'<Workbook xmlns:html="http://no.test/">{cell}</Workbook>'
    assert [entry.text for entry in read_list(text.encode(), "urls.xml")] == [URL]


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("n.yaml", r"{\rtf1\ansi name: a\par}", "is rich text, not YAML; save it as plain text"),
        ("n.yaml", "name:\xa0a\nsource:\xa0b\n  urls: c", "plain space after the colon"),
        ("n.yaml.txt", "name: a", r"there is n\.yaml\.txt, so check the file extension"),
    ],
)
def test_a_node_as_an_editor_may_save_it_is_explained(tmp_path, name, text, message):
    (tmp_path / name).write_text(text)
    with pytest.raises(ConfigError, match=message):
        load_node(tmp_path / "n.yaml")
