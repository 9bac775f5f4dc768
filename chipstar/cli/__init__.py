"""The `chipstar` command."""
