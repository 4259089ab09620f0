"""Header names and values."""

import re
from typing import Annotated

from pydantic import AfterValidator

_SET_BY_THE_CLIENT = ("content-length", "transfer-encoding", "accept-encoding")


def check_header_value(value: str) -> str:
    if re.search(r"[\x00-\x08\x0a-\x1f\x7f]", value.strip()):
        raise ValueError("a header cannot hold a line break or another control character; remove it")
    return value.strip()


def _check_header_name(name: str) -> str:
    if not re.fullmatch(r"[\w!#$%&'*+.^`|~-]+", name, re.ASCII):  # a token, RFC 9110 section 5.6.2
        raise ValueError(f"{name!r} is not a header name; use letters, digits and hyphens")
    if name.lower() in _SET_BY_THE_CLIENT:
        raise ValueError(f"{name} is set for each request automatically; remove it")
    return name


HeaderName = Annotated[str, AfterValidator(_check_header_name)]
HeaderValue = Annotated[str, AfterValidator(check_header_value)]
Headers = dict[HeaderName, HeaderValue]
