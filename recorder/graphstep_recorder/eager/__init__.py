"""Records operators that Python runs one by one, with the lines around them, the same for every framework."""
