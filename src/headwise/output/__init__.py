"""Writes results: tables, and annotated copies of the input."""
