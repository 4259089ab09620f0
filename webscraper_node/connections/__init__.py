"""Local folders, S3 and SQL databases."""
