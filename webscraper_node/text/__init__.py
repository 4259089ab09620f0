"""Small tools for URLs, secrets, selectors and other text, which every layer uses."""
