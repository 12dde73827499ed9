"""Tables of pictures: a folder or a zip file of them, or a column of their paths."""
