"""One window's live state, and the intents that change it."""
