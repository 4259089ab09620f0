"""URLs typed into the node."""

import re
from typing import Annotated

from pydantic import AfterValidator, Field

from webscraper_node.config.base import or_one_text
from webscraper_node.text.secrets import SECRET
from webscraper_node.text.urls import read_typed

_BETWEEN_URLS = re.compile(r"[\r\n]|,\s|;?\s(?=https?://|www\.)", re.IGNORECASE)
_TIGHTLY_BETWEEN_URLS = re.compile(rf"{_BETWEEN_URLS.pattern}|[,;](?=https?://|www\.)", re.IGNORECASE)


def _check_url(text: str) -> str:
    if text.lower().startswith("s3://"):
        raise ValueError(f"{text!r} is on S3; write urls: {{connection: NAME, bucket: BUCKET, path: PATH}}")
    is_address = SECRET.search(text) or read_typed(text)
    if re.fullmatch(r".+\.(txt|rtf|xml|csv)", text, re.IGNORECASE) and not (
        is_address and re.search("[/:]", text)
    ):
        raise ValueError(f"{text!r} looks like a file; to read URLs from it, write urls: {{file: {text}}}")
    if not is_address:
        raise ValueError(f"{text!r} is not a web address; write it like https://example.com/page")
    return text


def _split_urls(text: str) -> list[str]:
    # A comma followed by a URL may also be part of a query, as in ?to=a,https://b.
    return (_BETWEEN_URLS if "?" in text else _TIGHTLY_BETWEEN_URLS).split(text)


TypedUrls = Annotated[
    list[Annotated[str, AfterValidator(_check_url)]],
    Field(min_length=1),
    or_one_text(_split_urls),
    Field(title="Typed URLs", json_schema_extra={"minItems": 1}),
]
