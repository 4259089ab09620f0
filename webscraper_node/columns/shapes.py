"""The shapes of a column's texts, which a pattern can judge in place of the texts: there are far fewer."""

from collections.abc import Collection

_ALIKE = bytes.maketrans(b"23456789", b"11111111")


def shapes_of(texts: Collection[str]) -> set[str]:
    """The distinct texts, once every digit but 0 is a 1."""
    shapes = "\n".join(texts).encode(errors="replace").translate(_ALIKE).decode().split("\n")
    return set(shapes if len(shapes) == len(texts) else texts)  # a text may have lines of its own
