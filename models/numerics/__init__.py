"""Arithmetic and statistics that several models share."""
