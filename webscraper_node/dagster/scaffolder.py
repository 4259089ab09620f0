"""What `dg scaffold defs` writes: a node that runs as it is, on a sample page beside it."""

import re
from typing import Any

import dagster as dg

from webscraper_node.config.files.starter import SAMPLE_PAGE, SAMPLE_PAGE_NAME

_COMPONENT_PY = """\
import dagster as dg

from webscraper_node import Node
from webscraper_node.dagster import WebScraper


@dg.component_instance
def load(context: dg.ComponentLoadContext) -> WebScraper:
    node = Node(
{arguments}
    )
    return WebScraper(node.at(context.path.parent))
"""


class WebScraperScaffolder(dg.Scaffolder[Any]):
    def scaffold(self, request: dg.ScaffoldRequest[Any]) -> None:
        folder = request.target_path.parent if request.append else request.target_path
        if not (folder / SAMPLE_PAGE_NAME).exists():
            (folder / SAMPLE_PAGE_NAME).write_text(SAMPLE_PAGE, encoding="utf-8")
        name = re.sub(r"\W", "_", folder.name, flags=re.ASCII)
        if request.append:
            documents = re.findall(r"^type:", request.target_path.read_text(encoding="utf-8"), re.MULTILINE)
            name = f"{name}_{len(documents) + 1}"
        attributes = {
            "name": name,
            "source": {"method": "recursive", "urls": [f"file:{SAMPLE_PAGE_NAME}"]},
            "output": {"format": "markdown"},
        }
        if request.scaffold_format == "python":  # Dagster's own would be an empty function
            arguments = "\n".join(f"        {key}={value!r}," for key, value in attributes.items())
            (folder / "component.py").write_text(_COMPONENT_PY.format(arguments=arguments), encoding="utf-8")
        else:
            dg.scaffold_component(request, attributes)
