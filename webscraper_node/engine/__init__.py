"""The pipeline behind every interface: build, collect, finish, publish."""
