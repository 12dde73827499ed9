"""Tables and their columns are immutable values."""
