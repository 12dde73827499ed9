"""Each layer that is painted on the plot has a module here."""
