"""How the features of new rows differ from those of the table."""
