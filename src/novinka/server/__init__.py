"""`novinka serve`: one process answers requests, and its child polls feeds and does the background work."""
