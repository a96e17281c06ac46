"""Where in a table of several dimensions a change happened. NumPy only, so nothing compiles."""
