"""`incremental: true`: asking only for what changed, and saying what did."""
