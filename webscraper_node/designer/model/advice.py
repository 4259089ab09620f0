"""The engine's messages advise commands and options. The designer has buttons for those."""

import re

from webscraper_node.errors import ACCEPT_STEP

_REWORDED = {
    rf"{ACCEPT_STEP}, (?:run again with --accept|launch the run again)[^\n]*": f"{ACCEPT_STEP}, press Accept.",
    r"`webscraper repair NODE`": "Repair",
    r"try webscraper suggest": "pick the fields again on the Pick tab",
    r"run again with --fresh": "press Run, and then Start over",
    r"give --partition \S+ or --partition latest \(in Python, [\w.]+\)": "choose one in Dagster",
    r"write one with: webscraper init": "make one on the start page",
    r"--set: ": "",
}


def for_the_designer(message: str) -> str:
    for advice, reworded in _REWORDED.items():
        message = re.sub(advice, reworded, message)
    return message
