"""The queue, the ledger and the saved records of a run, in SQLite."""
