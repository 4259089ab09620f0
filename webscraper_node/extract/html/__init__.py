"""Reading HTML, for every format."""
