"""`output` and `images`: what is taken from each page."""

import re
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, BeforeValidator, Field, model_validator

from webscraper_node.config.base import (
    COMMA_SEPARATED,
    FORMAT,
    ChosenBy,
    Settings,
    setting_error,
)
from webscraper_node.config.sections.files_output import FilesOutput
from webscraper_node.config.sections.python_output import PythonOutput
from webscraper_node.config.sections.row_outputs import (
    FieldsOutput,
    JsonOutput,
    PayloadOutput,
    ProductOutput,
    TableOutput,
)
from webscraper_node.config.sections.xml_output import XmlOutput
from webscraper_node.config.traits import OutputTraits
from webscraper_node.text.selectors import check_css


def _check_selector(selector: str) -> str:
    if name := re.fullmatch(r"<?([a-zA-Z][a-zA-Z0-9-]*)/?>?", selector):
        return name[1].lower()
    return check_css(selector)


Tags = Annotated[
    list[Annotated[str, AfterValidator(_check_selector)]],
    AfterValidator(lambda tags: list(dict.fromkeys(tags))),
    COMMA_SEPARATED,
]


class Chunk(Settings, title="Chunks"):
    size: int = Field(2000, ge=20, le=10_000_000, description="The most characters in a chunk.")
    overlap: int = Field(0, ge=0, description="Characters repeated from the chunk before, within a section.")

    @model_validator(mode="after")
    def _overlap_leaves_room(self) -> Self:
        if self.overlap > self.size // 2:
            raise setting_error(
                ("overlap",), f"{self.overlap} is over half of the size; use 0 to {self.size // 2}"
            )
        return self


class PageOutput(Settings):
    format: str
    include_tags: Tags = Field(
        [], description="Tag names or CSS selectors; empty means the whole visible page."
    )
    exclude_tags: Tags = Field(
        [], description="Wins over the included tags. A crawl still follows their links."
    )
    main_only: bool = Field(
        False, title="Main content only", description="Remove menus, footers and similar parts."
    )
    keep_repeated: bool = Field(
        False,
        title="Keep repeated blocks",
        description="With main content only: keep the blocks that repeat across a site's pages.",
    )
    metadata: bool = Field(
        False,
        title="Page metadata",
        description="Add the columns description, language, author, published and canonical_url.",
    )

    def traits(self) -> OutputTraits:
        picks_parts, drops_repeated = bool(self.include_tags), self.main_only and not self.keep_repeated
        return OutputTraits(
            "extract.pages.extractor:build", "page", picks_parts=picks_parts, drops_repeated=drops_repeated
        )


class ProseOutput(PageOutput):
    chunk: Chunk | None = Field(
        None, title="Chunks", description="One record for each chunk, split at headings and paragraphs."
    )

    def traits(self) -> OutputTraits:
        return super().traits()._replace(chunk=self.chunk, is_markdown=self.format == "markdown")


class MarkdownOutput(ProseOutput, title="Markdown"):
    format: Annotated[Literal["markdown"], FORMAT] = "markdown"
    engine: Literal["turbohtml", "markdownify"] = Field(
        "turbohtml", title="Markdown engine", description="The converter. turbohtml is much faster."
    )
    links: bool = Field(
        True,
        title="Link targets",
        description="Turn off to keep only the text of links and the descriptions of images.",
    )


class TextOutput(ProseOutput, title="Text"):
    format: Annotated[Literal["text"], FORMAT]


class TagsJsonOutput(PageOutput, title="Tags as JSON, for pages"):
    format: Annotated[Literal["tags_json"], FORMAT]


Output = Annotated[
    MarkdownOutput
    | TextOutput
    | TagsJsonOutput
    | TableOutput
    | FieldsOutput
    | ProductOutput
    | JsonOutput
    | XmlOutput
    | PythonOutput
    | PayloadOutput
    | FilesOutput,
    ChosenBy("format", default="markdown"),
]


def _extension(value: Any) -> Any:
    return value.lower().removeprefix(".") if isinstance(value, str) else value


ImageFormat = Annotated[
    Literal["jpeg", "jpg", "png", "gif", "webp", "avif", "bmp", "tiff"], BeforeValidator(_extension)
]


class Images(Settings, title="Images"):
    include: bool = Field(
        False,
        title="Include images",
        description="Download the images in the parts of each page that are kept.",
    )
    formats: Annotated[list[ImageFormat], Field(min_length=1), COMMA_SEPARATED] = Field(
        ["jpeg", "jpg", "png"],
        title="Image formats",
        description="Any of jpeg (or jpg), png, gif, webp, avif, bmp and tiff. The file's content "
        "decides, not its name.",
    )
