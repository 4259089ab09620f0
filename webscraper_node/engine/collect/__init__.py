"""The loop that fetches and extracts, with its schedulers and its workers."""
