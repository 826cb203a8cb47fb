"""The HTTP API. It translates requests to engine calls; see docs/api.md.

Each file in routes/ holds one subject, and is found by itself. routes/reading.py is the example to follow.
"""
