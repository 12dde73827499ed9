"""The API for scripts, which name tables by their files and values by their columns."""
