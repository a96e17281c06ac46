"""Arrays in, posterior out. No input or output."""
