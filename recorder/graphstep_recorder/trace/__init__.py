"""Writes down the lines, values and objects of compiled code, in terms that hold for every framework."""
