"""Splitting a page's content into chunks."""
