"""`source` with `method: template`."""

import json
import re
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, BeforeValidator, Field, model_validator

from webscraper_node.config.base import METHOD, TAKES_SECRETS, Bare, Settings
from webscraper_node.config.sections.headers import Headers
from webscraper_node.config.sections.inputs import Parameters
from webscraper_node.config.sections.paging import PAGING, Paging, StepPaging, require_page_placeholder
from webscraper_node.config.sections.since import SINCE_FIELD, Since, require_since_placeholder
from webscraper_node.config.traits import SourceTraits
from webscraper_node.model.nested import map_leaves
from webscraper_node.text.placeholders import PAGE, SINCE, placeholders_in
from webscraper_node.text.urls import read_typed

_JSON_LITERAL = re.compile(r"true|false|-?(?:0|[1-9][0-9]{0,17})(?:\.[0-9]{1,15})?")


def _check_url(template: str) -> str:
    is_known_start = not template.startswith(("{", "${", "file:"))
    if (
        is_known_start
        and not re.match(r"https?://[^/\s]", template, re.IGNORECASE)
        and not read_typed(re.split("[/?]", template)[0])
    ):
        raise ValueError(f"{template!r} is not a web address; write it like https://example.com/{{name}}")
    return template


def _as_json(value: Any) -> Any:
    if isinstance(value, str) and re.match(r"\s*(\{\s*\"|\[)", value):
        try:
            return json.loads(value)
        except ValueError as error:
            raise ValueError(f"is not valid JSON ({error}); put quotes around each placeholder") from None
    return map_leaves(value, _as_literal)


def _as_literal(value: Any) -> Any:
    """A body is JSON, so here a number or `true` that was typed without quotes is not text."""
    if isinstance(value, Bare):
        return json.loads(value) if _JSON_LITERAL.fullmatch(value) else str(value)
    return value


class TemplateSource(Settings, title="URL template"):
    method: Annotated[Literal["template"], METHOD]
    url: Annotated[str, AfterValidator(_check_url), TAKES_SECRETS] = Field(
        title="URL", description="Each `{name}` is filled from a row of parameters. `{{` is a brace."
    )
    parameters: Parameters | None = Field(
        None, description="A list of rows, a file, S3, a SQL query or another node's output."
    )
    http_method: Literal["get", "post", "put", "patch", "delete"] = Field(
        "get", title="HTTP method", description="Only GET is retried after a timeout."
    )
    headers: Annotated[Headers, TAKES_SECRETS] = Field(
        {}, description="Their values may hold placeholders. Sent to trusted hosts only."
    )
    body: Annotated[dict[str, Any] | list[Any] | None, BeforeValidator(_as_json), TAKES_SECRETS] = Field(
        None,
        title="JSON body",
        description="A JSON body. A string that is only a placeholder gets the value's own type.",
    )
    form: Annotated[dict[str, str] | None, TAKES_SECRETS] = Field(
        None, description="Sent form-encoded. Its values may hold placeholders."
    )
    paging: Annotated[Paging | None, PAGING] = None
    since: Annotated[Since | None, SINCE_FIELD] = None

    def traits(self) -> SourceTraits:
        return SourceTraits(
            "sources.template:Templated",
            "template",
            self.parameters,
            self.paging,
            bool(self.headers),
            since=self.since,
        )

    @model_validator(mode="after")
    def _parts_agree(self) -> Self:
        if self.body is not None and self.form is not None:
            raise ValueError("has both body and form; keep one")
        if self.http_method == "get" and (self.body is not None or self.form is not None):
            raise ValueError("a GET request has no body or form; set http_method: POST")
        names = {each.name for each in placeholders_in([self.url, self.headers, self.body, self.form])}
        if isinstance(self.paging, StepPaging):
            require_page_placeholder(PAGE in names)
        if self.since:
            require_since_placeholder(SINCE in names)
        return self
