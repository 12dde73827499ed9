"""Many rows at once: scores, warnings, decisions and predictions."""
