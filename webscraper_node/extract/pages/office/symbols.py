"""Text in a font such as Symbol or Wingdings, where the stored `m` is shown as `μ`."""

from functools import cache

from mammoth.docx.dingbats import dingbats

_PRIVATE_USE = 0xF000  # Office stores such a font's characters at their own codes, or this far above


def as_shown(text: str, font: str | None, only_private_use: bool = False) -> str:
    return text.translate(_characters(font, only_private_use)) if font in _fonts() else text


@cache
def _fonts() -> set[str]:
    return {font for font, _ in dingbats}


@cache
def _characters(font: str, only_private_use: bool) -> dict[int, int]:
    own = {code: shown for (name, code), shown in dingbats.items() if name == font}
    return {code + _PRIVATE_USE: shown for code, shown in own.items()} | ({} if only_private_use else own)
