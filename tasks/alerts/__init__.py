"""From each night's fits to one message for each change."""
