"""Each file format has a module here."""
