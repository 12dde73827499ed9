"""These commands open, save, export and recover the user's work."""
