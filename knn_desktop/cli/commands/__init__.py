"""One module for each command.

Each imports the analysis inside its function, so that `knn --help` loads no numpy.
"""
