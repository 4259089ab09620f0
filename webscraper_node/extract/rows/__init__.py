"""The formats whose record is a row or a response."""
