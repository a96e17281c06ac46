"""The Python interface, one file for each group of functions."""
