"""A list's pager, and its link to the next page."""
