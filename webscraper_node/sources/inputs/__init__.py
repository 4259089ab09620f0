"""Reading the user's URLs and parameters."""
