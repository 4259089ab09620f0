"""`format: xml`."""
