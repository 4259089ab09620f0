"""The models of a node's settings."""
