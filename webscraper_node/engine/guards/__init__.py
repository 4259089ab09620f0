"""Deciding whether answers and results are what they seem."""
