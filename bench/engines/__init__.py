"""One module for each engine. Each is imported only in that engine's own process."""
