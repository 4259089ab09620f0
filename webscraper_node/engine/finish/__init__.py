"""From saved answers to typed records."""
