"""Labelling the rows whose target is blank."""
