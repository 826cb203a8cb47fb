"""What works on a user's own data: replay of a log, readers' behaviour, and live experiments."""
