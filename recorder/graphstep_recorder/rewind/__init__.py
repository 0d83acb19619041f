"""Trains with the dump off, and runs the last steps again with it on once something has broken or is asked for."""
