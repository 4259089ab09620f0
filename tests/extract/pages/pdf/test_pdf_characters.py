import ctypes
import random

import pypdfium2
from pypdfium2 import raw

from tests.support.pdfs import pdf
from webscraper_node.extract.pages.pdf.characters import Characters


def one_by_one(page, index):
    raw.FPDFText_GetMatrix(page, index, matrix := raw.FS_MATRIX())
    raw.FPDFText_GetFontInfo(page, index, name := ctypes.create_string_buffer(128), 128, None)
    raw.FPDFText_GetCharOrigin(page, index, x := ctypes.c_double(), y := ctypes.c_double())
    raw.FPDFText_GetLooseCharBox(page, index, box := raw.FS_RECTF())
    return (
        *(raw.FPDFText_GetUnicode(page, index), raw.FPDFText_GetFontSize(page, index), name.value),
        *((matrix.a, matrix.b, matrix.c, matrix.d), complex(x.value, y.value), box.left, box.right),
    )


def test_many_characters_at_once_are_what_pdfium_says_of_each():
    with pypdfium2.PdfDocument(pdf("Sand the hull\nand wait for it to dry")) as document:
        page = document[0].get_textpage()
        characters, chance = Characters(page), random.Random(0)
        for count in (0, 1, 200):
            indexes = chance.choices(range(page.count_chars()), k=count)
            looks = (characters.codes, characters.font_sizes, characters.font_names)
            columns = [look(indexes) for look in (*looks, characters.matrices, characters.origins)]
            found = zip(*columns, *characters.edges(indexes), strict=True)
            assert list(found) == [one_by_one(page, index) for index in indexes]
