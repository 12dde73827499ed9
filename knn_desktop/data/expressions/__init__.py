"""The expression language, and the steps that filter a table and derive columns with it."""
