"""Each layer that is painted on the scatterplot has a module here."""
