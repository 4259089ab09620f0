"""PDFs, written by another library than the one that reads them."""

import io

from pypdf import PdfWriter
from pypdf.generic import DecodedStreamObject, DictionaryObject, NameObject


def _dictionary(**entries):
    values = (NameObject(f"/{value}") if isinstance(value, str) else value for value in entries.values())
    return DictionaryObject(zip((NameObject(f"/{name}") for name in entries), values, strict=True))


def pdf(*pages, **options):
    shown = (" ".join(f"({line}) Tj T*" for line in text.split("\n")) for text in pages)
    return drawn(*(f"BT /F1 12 Tf 14 TL 60 780 Td {lines} ET" for lines in shown), **options)


def drawn(*pages, password=None, **metadata):
    """Each page is a content stream, with Helvetica as /F1."""
    writer = PdfWriter()
    font = _dictionary(Type="Font", Subtype="Type1", BaseFont="Helvetica", Encoding="WinAnsiEncoding")
    for content in pages:
        page = writer.add_blank_page(595, 842)
        page[NameObject("/Resources")] = _dictionary(Font=_dictionary(F1=font))
        stream = DecodedStreamObject()
        stream.set_data(content.encode("cp1252"))
        page.replace_contents(stream)
    writer.metadata = {f"/{name}": value for name, value in metadata.items()}
    if password is not None:
        writer.encrypt(password, "owner", algorithm="RC4-128")
    writer.write(data := io.BytesIO())
    return data.getvalue()
