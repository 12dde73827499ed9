"""Pure functions that the window, the command and scripts share."""
