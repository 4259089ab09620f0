"""`format: files`."""

from typing import Annotated, Literal

from webscraper_node.config.base import FORMAT, Settings
from webscraper_node.config.traits import OutputTraits


class FilesOutput(Settings, title="Files"):
    format: Annotated[Literal["files"], FORMAT]

    def traits(self) -> OutputTraits:
        return OutputTraits("extract.files:build", "response", saves_files=True)
