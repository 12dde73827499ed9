"""Windows beside the main one. None of them is modal."""
