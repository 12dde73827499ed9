"""The KD-tree: its points, its search, and whether it is worth building."""
