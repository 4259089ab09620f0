"""`format: python`: the rows that the user's own function makes of each response."""
