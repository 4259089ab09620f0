import ast
import re

from tests.support.programs import ROOT
from webscraper_node.designer.model.advice import for_the_designer
from webscraper_node.errors import RefusedError

# An option that stands alone is an argument for another program, and no advice.
COMMAND = re.compile(r"\s--[a-z]{3}|^--[a-z-]+: |(?<![\w.])webscraper [a-z]+")
ONLY_IN_A_TERMINAL = (
    "cli/",
    "config/export/",
    "config/files/loading.py",
    "designer/server.py",
    "designer/guard.py",
)
NO_MESSAGES = ("designer/model/advice.py", "errors.py")


def texts_in(node):
    """Without docstrings."""
    if isinstance(node, ast.JoinedStr):
        yield "".join(part.value if isinstance(part, ast.Constant) else "X" for part in node.values)
    elif isinstance(node, ast.Constant):
        yield str(node.value)
    elif not (isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)):
        for child in ast.iter_child_nodes(node):
            yield from texts_in(child)


def test_no_message_that_the_designer_can_show_advises_a_command_or_an_option():
    package, texts = ROOT / "webscraper_node", [str(RefusedError("Too few."))]
    for path in package.rglob("*.py"):
        if not path.relative_to(package).as_posix().startswith(ONLY_IN_A_TERMINAL + NO_MESSAGES):
            texts += texts_in(ast.parse(path.read_bytes()))
    advice = list(filter(COMMAND.search, texts))
    assert len(advice) > 3
    assert list(filter(COMMAND.search, map(for_the_designer, advice))) == []
