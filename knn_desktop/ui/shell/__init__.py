"""The shell is the main window, which puts the other parts together."""
