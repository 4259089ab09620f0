"""The outline of `tags_json`, whose lists lose the page's order: for each text, a character that names its key."""

from collections.abc import Iterable, Mapping, Sequence

_FIRST = ord("0")


def outline_of_tags(tags: Iterable[str], content: Mapping[str, Sequence[str]]) -> str:
    """`tags` has the key of each text, in page order."""
    marks = {tag: chr(number) for number, tag in enumerate(sorted(content), _FIRST)}
    return "".join(map(marks.__getitem__, tags))


def in_page_order(content: Mapping[str, Sequence[str]], outline: str) -> list[tuple[str, str]]:
    """Each key and text. Without an outline, as for plain text, the lists follow one another."""
    if not outline:
        return [(tag, text) for tag, texts in content.items() for text in texts]
    unread = {chr(number): (tag, iter(content[tag])) for number, tag in enumerate(sorted(content), _FIRST)}
    return [(tag, next(texts)) for tag, texts in map(unread.__getitem__, outline)]
