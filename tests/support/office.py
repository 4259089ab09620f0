"""Word files from their XML, and PowerPoint files."""

import io
import zipfile

from pptx import Presentation
from pptx.chart.data import CategoryChartData
from pptx.enum.chart import XL_CHART_TYPE

_SCHEMAS = "http://schemas.openxmlformats.org"
_NAMESPACES = (
    f'xmlns:w="{_SCHEMAS}/wordprocessingml/2006/main" xmlns:m="{_SCHEMAS}/officeDocument/2006/math" '
    f'xmlns:mc="{_SCHEMAS}/markup-compatibility/2006" xmlns:v="urn:schemas-microsoft-com:vml" '
    'xmlns:dc="http://purl.org/dc/elements/1.1/" xmlns:dcterms="http://purl.org/dc/terms/"'
)


def run(text):
    return f'<w:r><w:t xml:space="preserve">{text}</w:t></w:r>'


def paragraph(text, properties="", more=""):
    return f"<w:p><w:pPr>{properties}</w:pPr>{run(text)}{more}</w:p>"


def _links(targets):
    links = (
        f'<Relationship Id="{name}" Type="{_SCHEMAS}/{kind}" Target="{name}.xml"/>'
        for name, kind in targets.items()
    )
    return f'<Relationships xmlns="{_SCHEMAS}/package/2006/relationships">{"".join(links)}</Relationships>'


def docx(body, properties="", **parts):
    """`parts` has the inside of others, such as `styles` or `footnotes`."""
    files = {
        "[Content_Types].xml": f'<Types xmlns="{_SCHEMAS}/package/2006/content-types">'
        '<Default Extension="xml" ContentType="application/xml"/></Types>',
        "_rels/.rels": _links(
            {
                "word/document": "officeDocument/2006/relationships/officeDocument",
                "docProps/core": "package/2006/relationships/metadata/core-properties",
            }
        ),
        "docProps/core.xml": f"<coreProperties {_NAMESPACES}>{properties}</coreProperties>",
        "word/document.xml": f"<w:document {_NAMESPACES}><w:body>{body}</w:body></w:document>",
        "word/_rels/document.xml.rels": _links(
            {name: f"officeDocument/2006/relationships/{name}" for name in parts}
        ),
    } | {f"word/{name}.xml": f"<w:{name} {_NAMESPACES}>{xml}</w:{name}>" for name, xml in parts.items()}
    with zipfile.ZipFile(data := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, xml in files.items():
            archive.writestr(name, xml)
    return data.getvalue()


def pptx():
    deck, box = Presentation(), (0, 0, 900_000, 900_000)
    deck.core_properties.title = "Tea in 2026"
    first, second = (deck.slides.add_slide(deck.slide_layouts[layout]) for layout in (1, 6))
    first.shapes.title.text = "Kinds"
    first.placeholders[1].text = "Green\nSencha\nBlack"
    first.placeholders[1].text_frame.paragraphs[1].level = 1
    first.notes_slide.notes_text_frame.text = "Pour a cup <now>"
    second.shapes.add_group_shape().shapes.add_group_shape().shapes.add_textbox(*box).text = "In a group"
    table = second.shapes.add_table(3, 2, *box).table
    table.cell(1, 0).merge(table.cell(2, 0))
    for place, text in {(0, 0): "Tea", (0, 1): "Size", (1, 0): "Assam", (1, 1): "S", (2, 1): "L"}.items():
        table.cell(*place).text = text
    sales = CategoryChartData()
    sales.categories = ["May", "June"]
    sales.add_series("Sold", [4, 7])
    second.shapes.add_chart(XL_CHART_TYPE.PIE, *box, sales)
    deck.save(data := io.BytesIO())
    return data.getvalue()
