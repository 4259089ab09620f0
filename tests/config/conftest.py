import pytest

from webscraper_node import load_node
from webscraper_node.config.files.loading import parse_assignments


@pytest.fixture
def load(tmp_path, monkeypatch):
    """Loads n.yaml. Unless the text has a name, it follows the three lines of the smallest node."""
    monkeypatch.chdir(tmp_path)

    def load_text(text="", *assignments):
        start = "" if "name:" in text.replace("username:", "") else "name: docs\nsource:\n  urls: [a.test]\n"
        (tmp_path / "n.yaml").write_text(start + text, encoding="utf-8")
        return load_node("n.yaml", parse_assignments(assignments))

    return load_text
