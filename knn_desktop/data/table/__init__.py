"""Tables and their columns, as immutable values."""
