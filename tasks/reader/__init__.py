"""Exports in, dated series out. `read.read_file` is the way in."""
