"""A column of pictures has a level for each usable one. Any other cell is blank."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import replace

from knn_desktop.data.cells.scan import Spellings
from knn_desktop.data.notes import Note, quoted
from knn_desktop.data.parse.coding import CodedValues, Rules
from knn_desktop.data.parse.labels import index_labels, plain_label
from knn_desktop.data.pictures.album import Album
from knn_desktop.data.pictures.stores import OUTSIDE
from knn_desktop.util.errors import InputError
from knn_desktop.util.text import counted, listed

FOLDER_HINT = "To allow the folder that holds the pictures, name it with --picture-folder DIR."

_MOST_NAMED = 10  # for each reason
_LONGEST_PATH = 200


def picture_names(spellings: Spellings, rules: Rules) -> list[str]:
    """Return the picture that each spelling names, which is empty for a blank."""
    return ["" if rules.is_blank(text) else plain_label(text) for text in spellings.texts]


def code_pictures(
    name: str, spellings: Spellings, rules: Rules, album: Album | None
) -> CodedValues:
    if album is None:
        raise InputError(f"No pictures have been read for {quoted(name)}.")
    names = picture_names(spellings, rules)
    indices, levels = index_labels([one if one in album.pictures else "" for one in names])
    lost = (one for one in names if one and one not in album.pictures)
    skipped = {one: album.skipped.get(one, "was not read") for one in lost}
    if not skipped:
        return CodedValues(indices[spellings.codes], levels, ())
    note = skipped_note(skipped, f" of {quoted(name)}, whose cells are read as blank")
    if OUTSIDE in skipped.values():
        note = replace(note, text=f"{note.text} {FOLDER_HINT}")
    return CodedValues(indices[spellings.codes], levels, (note,))


def skipped_note(skipped: Mapping[str, str], where: str = "") -> Note:
    return Note(f"Skipped {counted(len(skipped), 'picture')}{where}. {reasons(skipped)}", True)


def reasons(skipped: Mapping[str, str]) -> str:
    """Say what is wrong with the pictures, in a sentence for each reason."""
    by_reason = defaultdict(list)
    for name, reason in skipped.items():
        by_reason[reason].append(name)
    return " ".join(
        f"{'Each of ' if len(names) > 1 else ''}"
        f"{listed(map(_quoted_path, names), len(names), _MOST_NAMED)} {reason}."
        for reason, names in by_reason.items()
    )


def _quoted_path(name: str) -> str:
    """Quote a path whole, since its end tells it from the others."""
    return f"“{name}”" if len(name) <= _LONGEST_PATH and name.isprintable() else quoted(name)
