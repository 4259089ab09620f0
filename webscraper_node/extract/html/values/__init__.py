"""The value that a reader takes from a cell or a field."""
