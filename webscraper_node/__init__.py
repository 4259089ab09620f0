"""A low-code web source node for Dagster."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from webscraper_node.errors import ConfigError, RefusedError, RunError, WebScraperError
from webscraper_node.version import VERSION as __version__

if TYPE_CHECKING:
    from webscraper_node.config.files.loading import load_node
    from webscraper_node.config.node import Node
    from webscraper_node.destinations.dataset import Dataset
    from webscraper_node.destinations.report import RunReport
    from webscraper_node.engine.design.repair import repair
    from webscraper_node.engine.design.suggest import suggest
    from webscraper_node.engine.preview import Preview, preview
    from webscraper_node.engine.published import open_dataset
    from webscraper_node.engine.run import run
    from webscraper_node.extract.rows.python.response import Response

__all__ = [
    "ConfigError",
    "Dataset",
    "Node",
    "Preview",
    "RefusedError",
    "Response",
    "RunError",
    "RunReport",
    "WebScraperError",
    "__version__",
    "load_node",
    "open_dataset",
    "preview",
    "repair",
    "run",
    "suggest",
]

# Imported on first use: every worker process imports this package, and needs none of them.
_HOMES = {
    "Dataset": "destinations.dataset",
    "Node": "config.node",
    "Preview": "engine.preview",
    "Response": "extract.rows.python.response",
    "RunReport": "destinations.report",
    "load_node": "config.files.loading",
    "open_dataset": "engine.published",
    "preview": "engine.preview",
    "repair": "engine.design.repair",
    "run": "engine.run",
    "suggest": "engine.design.suggest",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
