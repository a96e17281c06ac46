"""From the columns that date a table to a time for each row."""
