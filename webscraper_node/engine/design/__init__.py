"""Nodes that are worked out from pages: `suggest` and `repair`. A run never comes here."""
