"""`destination.table`: the records in a SQL table."""
