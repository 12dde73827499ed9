"""The model and controller: what the window and the command line both call. No Qt here."""
