"""The widgets that show rows and cases as pictures."""
