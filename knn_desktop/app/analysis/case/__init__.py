"""One query: its answer, its neighbourhood, its reasons and what would change it."""
