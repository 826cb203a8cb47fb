"""Novinka: news that is relevant, and new to you."""
