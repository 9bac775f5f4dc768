"""Turning SPIR-V words into the form that passes work on."""
