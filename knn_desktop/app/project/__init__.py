"""Opening files, and the `.knn` project."""
