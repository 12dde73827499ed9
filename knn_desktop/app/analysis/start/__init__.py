"""What a new table starts with: its likely targets, and a row as an example."""
