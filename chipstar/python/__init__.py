"""The two ways in from Python: hip-python's conventions, and the short way."""
