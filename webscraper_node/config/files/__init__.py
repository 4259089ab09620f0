"""Reading and writing node files, connections.yaml and .env."""
