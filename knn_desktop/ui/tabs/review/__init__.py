"""The Review tab, with a module for each of its lists."""
