"""A project names its files in a way that moves with it, and says nothing of the user's folders."""

import os
from dataclasses import dataclass
from pathlib import Path, PureWindowsPath

_HOME = "~/"


@dataclass(frozen=True)
class StoredPaths:
    """This translates between the paths of files and the texts that `project` holds for them."""

    project: Path
    is_private: bool = False  # A recovery copy is never shared, so it may hold a whole path.

    @property
    def _folder(self) -> Path:
        return Path(os.path.realpath(self.project)).parent

    def text_of(self, path: Path | None) -> str | None:
        if path is None:
            return None
        return self._spelled(path.absolute()).encode(errors="replace").decode()

    def _spelled(self, path: Path) -> str:
        folder = self.project.absolute().parent
        # A linked folder beside the project moves with it, wherever the link leads.
        if ".." in path.parts or not path.is_relative_to(folder) or self.project.is_symlink():
            folder = self._folder
            path = Path(os.path.realpath(path.parent), path.name)
        home = Path(os.path.realpath(Path.home()))
        if path.is_relative_to(home) and home.name and not folder.is_relative_to(home):
            return _HOME + path.relative_to(home).as_posix()
        if path.parts[:2] != folder.parts[:2] and path.parent != folder:
            # With no folder in common, a relative path would spell out the whole one.
            return path.as_posix() if self.is_private else path.name
        relative = Path(os.path.relpath(path, folder)).as_posix()
        return f"./{relative}" if relative.startswith(_HOME) else relative

    def path_of(self, text: str | None) -> Path | None:
        if not text:
            return None
        if text.startswith(_HOME):
            return Path(text).expanduser()
        if PureWindowsPath(text).is_absolute() and not Path(text).is_absolute():
            text = PureWindowsPath(text).name  # An older project from Windows has such a path.
        return Path(os.path.normpath(self._folder / text))
