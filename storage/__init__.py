"""All SQL: schema, migrations, writes and publishing."""
