"""The formats that store values with their types, and no text to parse."""
