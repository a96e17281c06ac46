"""The nightly report: one HTML file, built from the database alone."""
