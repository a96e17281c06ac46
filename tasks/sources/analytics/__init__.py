"""What the traffic services share: asking politely, and telling a quiet day from a missing one."""
