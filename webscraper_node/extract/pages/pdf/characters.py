"""Asking PDFium about many characters of a page at once."""

import ctypes
import struct
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from functools import cache
from itertools import repeat
from typing import Any

from pypdfium2 import raw

Matrix = tuple[float, float, float, float]  # without its shift

_LONGEST_FONT_NAME = 128


class Characters:
    """Each method has a value for each of the indexes. PDFium writes them side by side into one buffer."""

    def __init__(self, text_page: Any) -> None:
        self._page = ctypes.byref(text_page.raw.contents)

    def codes(self, indexes: Sequence[int]) -> Iterator[int]:
        return self._ask("FPDFText_GetUnicode", indexes)

    def font_sizes(self, indexes: Sequence[int]) -> Iterator[float]:
        return self._ask("FPDFText_GetFontSize", indexes)

    def font_names(self, indexes: Sequence[int]) -> list[bytes]:
        name = ctypes.create_string_buffer(_LONGEST_FONT_NAME)
        room = repeat(ctypes.byref(name)), repeat(ctypes.c_ulong(_LONGEST_FONT_NAME)), repeat(None)
        lengths = self._ask("FPDFText_GetFontInfo", indexes, *room)
        return [name.value if 0 < length <= _LONGEST_FONT_NAME else b"" for length in lengths]

    def matrices(self, indexes: Sequence[int]) -> list[Matrix]:
        found, slots = _buffer(raw.FS_MATRIX, len(indexes))
        deque(self._ask("FPDFText_GetMatrix", indexes, slots), 0)
        return list(struct.iter_unpack("4f8x", found))

    def origins(self, indexes: Sequence[int]) -> list[complex]:
        (x, x_slots), (y, y_slots) = (_buffer(ctypes.c_double, len(indexes)) for _ in "xy")
        deque(self._ask("FPDFText_GetCharOrigin", indexes, x_slots, y_slots), 0)
        return list(map(complex, memoryview(x).cast("d"), memoryview(y).cast("d")))

    def edges(self, indexes: Sequence[int]) -> tuple[list[float], list[float]]:
        """The left ones, and the right ones."""
        found, slots = _buffer(raw.FS_RECTF, len(indexes))
        deque(self._ask("FPDFText_GetLooseCharBox", indexes, slots), 0)
        sides = memoryview(found).cast("f")
        return list(sides[::4]), list(sides[2::4])

    def _ask(self, function: str, indexes: Sequence[int], *arguments: Iterator[Any]) -> Iterator[Any]:
        return map(_unchecked(function), repeat(self._page), indexes, *arguments)


def _buffer(kind: Any, count: int) -> tuple[bytearray, Iterator[Any]]:
    """Room for so many values, and a pointer to each."""
    size = ctypes.sizeof(kind)
    found = bytearray(size * count)
    start = (ctypes.c_char * 0).from_buffer(found)
    return found, map(ctypes.byref, repeat(start), range(0, len(found), size))


@cache
def _unchecked(name: str) -> Callable[..., Any]:
    """The same function without ctypes' conversion of its arguments, which takes far longer than the call."""
    function = getattr(raw, name)
    return ctypes.cast(function, ctypes.PYFUNCTYPE(function.restype))
