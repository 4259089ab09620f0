"""The text of an RTF document, with each hyperlink's target in place of its label."""

import re

from webscraper_node.text.decoding import join_surrogates

_INSTRUCTION = re.compile(r"\x01([^\x01\x02\n]*)\x02?")
_TARGET = re.compile(r'\s*HYPERLINK\s+(?:"([^"]*)"|([^\s\\]+))', re.IGNORECASE)
_REWRITES = {
    r"\\field\b": "",
    # striprtf drops a field's instruction and keeps its result; here it must do the opposite.
    r"(?:\\\*\s*)?\\fldinst\b": "\x01",
    r"(?:\\\*\s*)?\\fldrslt\b": "\x02\\\\*\\\\fldrslt",
    r"\\(?:nest)?cell\b": r"\\tab",
    r"\\fcharset(?:7[89]|8\d)\b": r"\\fcharset0",  # Python lacks most of the classic Mac OS codecs
}


class BadRtf(Exception):
    pass


def rtf_text(rtf: str) -> str:
    from striprtf.striprtf import rtf_to_text

    braces = re.sub(r"\\.", "", rtf)
    if "\\bin" not in rtf and braces.count("{") > braces.count("}"):
        raise BadRtf("it is incomplete")
    for pattern, replacement in _REWRITES.items():
        rtf = re.sub(pattern, replacement, rtf)
    try:
        text: str = rtf_to_text(rtf, errors="replace")
    except (LookupError, OverflowError, TypeError, ValueError):
        raise BadRtf("it holds a malformed control word") from None
    return _INSTRUCTION.sub(_target_as_cell, join_surrogates(text)).replace("\u2011", "-")


def _target_as_cell(instruction: re.Match[str]) -> str:
    link = _TARGET.match(instruction[1])
    return f"\t{(link[1] or link[2] or '').strip().replace(' ', '%20')}\t" if link else "\t"
