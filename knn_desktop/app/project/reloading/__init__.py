"""These modules notice that a source has changed, and move the work to its new rows."""
