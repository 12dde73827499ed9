"""The model with which the window opens a table. Importing this module is cheap."""

from enum import Enum

FEWEST_TO_OPEN_LEARNED = 200  # rows with a known target


class FirstModel(Enum):
    """Each value is the text of its menu entry."""

    BY_SIZE = f"Learned from {FEWEST_TO_OPEN_LEARNED} rows, else Textbook"
    TEXTBOOK = "Always Textbook"
    LEARNED = "Always Learned"

    def is_learned_for(self, rows: int) -> bool:
        if self is FirstModel.BY_SIZE:
            return rows >= FEWEST_TO_OPEN_LEARNED
        return self is FirstModel.LEARNED
