"""`novinka serve`: workers answer requests, and one more process polls feeds and does the background work."""
