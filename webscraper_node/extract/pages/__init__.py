"""The formats whose record is a page."""
