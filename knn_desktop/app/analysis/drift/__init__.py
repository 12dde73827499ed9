"""The columns of a second file that have shifted, in words and as bars."""
