"""These dialogs stand beside the main window. None of them is modal."""
