"""What people read: sentences, messages, charts and the report."""
