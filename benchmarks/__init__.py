"""Measures headwise beside its peers; see docs/benchmarks.md."""
