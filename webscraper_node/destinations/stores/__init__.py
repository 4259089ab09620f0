"""What holds the records: one file, packages, or a SQL table."""
