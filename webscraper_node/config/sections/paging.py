"""`source.paging`: going on from each URL to its next pages."""

from typing import Annotated, Literal, Self

from pydantic import AfterValidator, Field, model_validator

from webscraper_node.config.base import ChosenBy, Settings
from webscraper_node.config.sections.row_outputs import JsonPath, Selector, check_json_path
from webscraper_node.text.selectors import check_selector

_METHOD = Field(title="Paging method", description="How the next page is found.")


PAGING = Field(title="Paging", description="Continue from each request to its next pages.")


def require_page_placeholder(is_there: bool) -> None:
    if not is_there:
        raise ValueError(
            "paging by step needs {page} in the request, as in https://example.com/list?page={page}"
        )


def _check_total(place: str) -> str:
    """It depends on the answer whether this is a JMESPath or a selector."""
    try:
        return place if place.lower().startswith("header:") else check_selector(place)
    except ValueError:
        return check_json_path(place)


class AnyPaging(Settings):
    method: str
    max_pages: int = Field(
        10_000, ge=1, title="Maximum pages", description="The most pages for each URL or row of parameters."
    )
    max_pages_ok: bool = Field(
        False,
        title="Accept the maximum",
        description="Reaching `max_pages` is an error unless this is true. So is an end before the site's own count.",
    )
    total: Annotated[str, AfterValidator(_check_total)] | None = Field(
        None,
        description="Where the site says how many rows there are: a JMESPath such as `meta.count`, a selector "
        "for a page, or `header:X-Total-Count`. Paging fails if it gets another number of rows.",
    )

    @property
    def reads_headers(self) -> bool:
        return (self.total or "").lower().startswith("header:")


class StepPaging(AnyPaging, title="Count pages"):
    method: Annotated[Literal["step"], _METHOD]
    start: int = Field(1, description="What `{page}` is on the first page.")
    step: int = Field(1, description="What is added for each page, such as 50 for an offset.")

    @model_validator(mode="after")
    def _moves(self) -> Self:
        if not self.step:
            raise ValueError("a step of 0 never leaves the first page; use 1 or more")
        return self


class NextLinkPaging(AnyPaging, title="Follow the next link"):
    method: Annotated[Literal["next_link"], _METHOD]
    selector: Selector | None = Field(
        None,
        description="The link on the page. By default rel=next, the Link header, or else the pager's next link.",
    )
    json_path: JsonPath | None = Field(None, title="JSON path", description="A JMESPath to the next URL.")

    @property
    def reads_headers(self) -> bool:
        return super().reads_headers or not (self.selector or self.json_path)

    @model_validator(mode="after")
    def _looks_in_one_place(self) -> Self:
        if self.selector and self.json_path:
            raise ValueError("has both selector and json_path; keep one")
        return self


class CursorPaging(AnyPaging, title="Pass a cursor"):
    method: Annotated[Literal["cursor"], _METHOD]
    json_path: JsonPath = Field(title="JSON path", description="A JMESPath to the next page's cursor.")
    parameter: str = Field(
        "cursor",
        min_length=1,
        description="Its name in the next request: in the body or form if there is one, or else in the query.",
    )


Paging = Annotated[StepPaging | NextLinkPaging | CursorPaging, ChosenBy("method")]
