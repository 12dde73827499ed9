"""This package holds the expression language, and the steps that filter and derive with it."""
