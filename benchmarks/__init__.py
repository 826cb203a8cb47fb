"""Timings, with each peer in the same run. Every module here that has `run(data)` is a benchmark."""
