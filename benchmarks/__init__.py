"""Measures headwise beside its peers; see docs/benchmarks.md."""

import os

# Read when NumPy loads. Every figure is for one thread.
os.environ["OPENBLAS_NUM_THREADS"] = "1"
