"""The commands for rows that are pictures."""
