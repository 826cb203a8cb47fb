"""What the calls work out before they answer or write. Nothing here takes a lock, reads the clock or logs a fact."""
