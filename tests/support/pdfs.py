"""PDFs, written by another library than the one that reads them."""

import io

from pypdf import PdfWriter
from pypdf.generic import DecodedStreamObject, DictionaryObject, NameObject


def _dictionary(**entries):
    values = (NameObject(f"/{value}") if isinstance(value, str) else value for value in entries.values())
    return DictionaryObject(zip((NameObject(f"/{name}") for name in entries), values, strict=True))


def placed(text, x=60, y=780, size=12, font="F1"):
    """Lines from this point down."""
    lines = " ".join(f"({line}) Tj T*" for line in text.split("\n"))
    return f"BT /{font} {size} Tf {size + 2} TL {x} {y} Td {lines} ET "


def pdf(*pages, **options):
    """A page is its text, or a list of `placed` parts."""
    return drawn(*(placed(page) if isinstance(page, str) else "".join(page) for page in pages), **options)


def drawn(*pages, password=None, **metadata):
    """Each page is a content stream, with Helvetica as /F1, and /Bold and /Courier."""
    writer = PdfWriter()
    fonts = {
        name: _dictionary(Type="Font", Subtype="Type1", BaseFont=font, Encoding="WinAnsiEncoding")
        for name, font in {"F1": "Helvetica", "Bold": "Helvetica-Bold", "Courier": "Courier"}.items()
    }
    for content in pages:
        page = writer.add_blank_page(595, 842)
        page[NameObject("/Resources")] = _dictionary(Font=_dictionary(**fonts))
        stream = DecodedStreamObject()
        stream.set_data(content.encode("cp1252"))
        page.replace_contents(stream)
    writer.metadata = {f"/{name}": value for name, value in metadata.items()}
    if password is not None:
        writer.encrypt(password, "owner", algorithm="RC4-128")
    writer.write(data := io.BytesIO())
    return data.getvalue()
