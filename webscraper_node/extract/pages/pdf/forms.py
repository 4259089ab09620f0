"""What has been entered on a PDF page: the values of its form, and text typed on top of it."""

import ctypes
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

from pypdfium2 import raw

from webscraper_node.extract.pages.pdf.lines import Glyph

_UNSEEN = raw.FPDF_ANNOT_FLAG_HIDDEN | raw.FPDF_ANNOT_FLAG_NOVIEW
_FIRST_LINE_HEIGHT = 20  # points; the label of a tall box stands beside its top


def entries_on(page: Any) -> Iterator[Glyph]:
    for index in range(raw.FPDFPage_GetAnnotCount(page)):
        annotation = raw.FPDFPage_GetAnnot(page, index)
        try:
            text = _entry(page.formenv, annotation).strip().replace("\r\n", "\n").replace("\r", "\n")
            if text and raw.FPDFAnnot_GetRect(annotation, box := raw.FS_RECTF()):
                (left, right), (bottom, top) = sorted((box.left, box.right)), sorted((box.bottom, box.top))
                yield Glyph(text, left, right, max(bottom, top - _FIRST_LINE_HEIGHT), top)
        finally:
            raw.FPDFPage_CloseAnnot(annotation)


def _entry(form: Any, annotation: Any) -> str:
    kind = raw.FPDFAnnot_GetSubtype(annotation)
    if raw.FPDFAnnot_GetFlags(annotation) & _UNSEEN:
        return ""
    if kind == raw.FPDF_ANNOT_FREETEXT:
        return _text(partial(raw.FPDFAnnot_GetStringValue, annotation, b"Contents"))
    return _value(form, annotation) if form and kind == raw.FPDF_ANNOT_WIDGET else ""


def _value(form: Any, widget: Any) -> str:
    value = partial(raw.FPDFAnnot_GetFormFieldValue, form, widget)
    match raw.FPDFAnnot_GetFormFieldType(form, widget):
        case raw.FPDF_FORMFIELD_CHECKBOX | raw.FPDF_FORMFIELD_RADIOBUTTON:
            state = _text(partial(raw.FPDFAnnot_GetStringValue, widget, b"AS")) or _text(value)
            return "[ ]" if state in ("", "Off") else "[x]"
        case raw.FPDF_FORMFIELD_COMBOBOX | raw.FPDF_FORMFIELD_LISTBOX:
            labels = [
                _text(partial(raw.FPDFAnnot_GetOptionLabel, form, widget, index))
                for index in range(raw.FPDFAnnot_GetOptionCount(form, widget))
                if raw.FPDFAnnot_IsOptionSelected(form, widget, index)
            ]
            return ", ".join(labels) or _text(value)
        case raw.FPDF_FORMFIELD_TEXTFIELD:
            is_password = raw.FPDFAnnot_GetFormFieldFlags(form, widget) & raw.FPDF_FORMFLAG_TEXT_PASSWORD
            return "" if is_password else _text(value)
    return ""


def _text(fill: Callable[[Any, int], int]) -> str:
    size = fill(None, 0)
    fill(buffer := (ctypes.c_ushort * (size // 2))(), size)
    return bytes(buffer)[:-2].decode("utf-16-le", "replace")
