"""The places that `urls` and `parameters` can be read from."""

from typing import Annotated, Any

from pydantic import Discriminator, Field, Tag

from webscraper_node.config.base import Settings, matching, variant_tag
from webscraper_node.config.sections.typed_urls import TypedUrls

_Bucket = Annotated[str, matching(r"[^/\s]+", "give only the bucket's name, and put the rest in path")]
_COLUMN = Field(
    title="Column", description="Take only this column. For URLs, it is needed if there are several."
)


class FromFile(Settings, title="File"):
    file: str = Field(description="URLs in .txt, .rtf or .xml; parameters in CSV, Excel or Parquet.")


class FromS3(Settings, title="S3"):
    connection: str = Field(description="The name of an S3 connection.")
    bucket: _Bucket = Field(description="The bucket that holds the files.")
    path: str = Field("", description="An object, or a folder whose objects are all read.")


class FromQuery(Settings, title="SQL query"):
    connection: str = Field(description="The name of a SQL connection.")
    query: str = Field(min_length=1, description="Every run reads it again.")
    column: Annotated[str | None, _COLUMN] = None


class FromNode(Settings, title="Another node"):
    node: str = Field(min_length=1, description="The name of a node of this project, or its file.")
    column: Annotated[str | None, _COLUMN] = None


def _place(value: Any) -> str:
    if isinstance(value, Settings):
        return variant_tag(type(value).__name__)
    if not isinstance(value, dict):
        return variant_tag("typed")
    marks = {"query": FromQuery, "node": FromNode, "bucket": FromS3, "connection": FromS3}
    return variant_tag(next((model for key, model in marks.items() if key in value), FromFile).__name__)


_Stored = (
    Annotated[FromFile, Tag(variant_tag("FromFile"))]
    | Annotated[FromS3, Tag(variant_tag("FromS3"))]
    | Annotated[FromQuery, Tag(variant_tag("FromQuery"))]
    | Annotated[FromNode, Tag(variant_tag("FromNode"))]
)
_TypedRows = Annotated[list[dict[str, str | int | float | bool | None]], Field(title="Typed rows")]

Urls = Annotated[Annotated[TypedUrls, Tag(variant_tag("typed"))] | _Stored, Discriminator(_place)]
Parameters = Annotated[Annotated[_TypedRows, Tag(variant_tag("typed"))] | _Stored, Discriminator(_place)]
