"""Graphs: their structure, stream capture, and replay."""
