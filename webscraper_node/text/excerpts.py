"""A site's text in our messages."""

CUT = "…"


def excerpt(text: object, length: int = 80) -> str:
    """The mark at the cut is how the start of a secret is still found and masked."""
    whole = str(text)
    return whole if len(whole) <= length else whole[:length] + CUT
