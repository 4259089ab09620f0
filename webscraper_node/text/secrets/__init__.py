"""Secrets: which values are secret, where they are masked, and how they are filled in."""

from webscraper_node.text.secrets.rules import HIDDEN, PLAIN, SECRET
from webscraper_node.text.secrets.vault import Secrets, not_set

__all__ = ["HIDDEN", "PLAIN", "SECRET", "Secrets", "not_set"]
