"""Counts in messages."""


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{('es' if noun.endswith('ch') else 's') * (count != 1)}"
