"""This package matches a second file with the training table."""
