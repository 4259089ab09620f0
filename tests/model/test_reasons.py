import re

from tests.support.programs import ROOT
from webscraper_node.model.reasons import MEANINGS

OUTCOMES = {"failed": "failed", "skipped": "skipped", "no_rows": "skipped"}


def test_every_reason_in_the_source_has_a_meaning():
    source = "".join(path.read_text() for path in (ROOT / "webscraper_node").rglob("*.py"))
    used = {
        (OUTCOMES[call], reason)
        for call, reason in re.findall(r'\b(failed|skipped|no_rows)\(\s*"(\w+)"', source)
    }
    used |= {("scraped", reason) for reason in re.findall(r'note=\(\s*"(\w+)"', source)}
    assert len(used) > 50
    assert used - MEANINGS.keys() == set()
