"""What a series would have done had nothing changed. NumPy only, so nothing compiles."""
