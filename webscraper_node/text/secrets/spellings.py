"""The ways in which a site may spell a secret that it repeats."""

import html
import re
from string import ascii_lowercase
from urllib.parse import quote

_AS_TYPED, _AS_IN_A_URL = "=", ""


def in_a_url(text: str) -> str:
    return quote(text, safe="", errors="surrogateescape")


def any_spelling(secret: str) -> str:
    """A regular expression."""
    return "".join(map(_spellings, secret))


def any_start(secret: str) -> str:
    """A regular expression for its first three characters or more, where the last may be cut in two."""
    rest = "".join(f"(?:{_spellings(character)}" for character in secret[3:100]) + ")?" * len(secret[3:100])
    return rf"{any_spelling(secret[:3])}{rest}(?:[%\\&][#\w]{{0,5}})?"


def ways_of(secret: str, spelled: str) -> str:
    """Notes how the secret was spelled, and not what it was."""
    ways = {secret: _AS_TYPED, in_a_url(secret): _AS_IN_A_URL}.get(spelled)
    if ways is None:
        ways = ""
        for character in secret:
            spellings = _ways_to_spell(character)
            fitting = (way for way, spelling in enumerate(spellings) if spelled.startswith(spelling))
            way = max(fitting, key=lambda way: len(spellings[way]), default=0)
            spelled = spelled[len(spellings[way]) :]
            ways += ascii_lowercase[way] if len(spellings) > 1 else "-"
    return ways


def spelled_in(secret: str, ways: str) -> str:
    """The secret may have been rotated since `ways_of`. Where the ways no longer fit, it is encoded."""
    if ways == _AS_TYPED:
        return secret
    if len(ways) != len(secret):
        return in_a_url(secret)
    return "".join(
        dict(zip(ascii_lowercase, _ways_to_spell(character), strict=False)).get(way, in_a_url(character))
        for character, way in zip(secret, ways, strict=True)
    )


def _ways_to_spell(character: str) -> list[str]:
    """As typed, percent-encoded up to three times, or escaped for JSON, HTML or Markdown."""
    if character.isascii() and character.isalnum():
        return [character]
    data = character.encode(errors="surrogateescape")
    marks = ("%25", "%", "%2525")
    encoded = ["".join(f"{mark}{byte:02{case}}" for byte in data) for mark in marks for case in "Xx"]
    escaped = [f"\\u{ord(character):04{case}}" for case in "xX"] + [html.escape(character), f"\\{character}"]
    # Stored links name a spelling by its place in this list, so new ones go last.
    return [*encoded[:4], *escaped, character, *["+"] * (character == " "), *encoded[4:]]


def _spellings(character: str) -> str:
    ways = _ways_to_spell(character)
    longest_first = sorted(dict.fromkeys(ways), key=len, reverse=True)
    return character if len(ways) == 1 else f"(?:{'|'.join(map(re.escape, longest_first))})"
