"""What every extractor is."""

from typing import NamedTuple, Protocol

from webscraper_node.model.column_types import Columns
from webscraper_node.model.user_function import UserFunction
from webscraper_node.model.values import Extraction, Problem, Response, Task


class OutputContext(NamedTuple):
    """What an output has to know of the node's other settings."""

    follows_links: bool = False
    with_images: bool = False
    image_formats: frozenset[str] = frozenset(("jpeg", "png"))
    max_bytes: int = 1 << 30
    doubts_answers: bool = True
    function: UserFunction | None = None


class Extractor(Protocol):
    def extract(self, task: Task, response: Response) -> Extraction | Problem: ...


class RecordExtractor(Extractor, Protocol):
    """The extractor of an output format."""

    @property
    def columns(self) -> Columns:
        """Those whose types the format fixes."""

    def reject_early(self, media_type: str, start: bytes) -> Problem | None:
        """Why a response that begins so is not worth downloading."""
