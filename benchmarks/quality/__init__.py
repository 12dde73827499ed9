"""How good the answers are on public tables, beside those of other models."""
