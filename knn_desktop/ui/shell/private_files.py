"""The log and the recovery copies hold the user's data, so no other user may read them."""

import logging
from io import TextIOWrapper
from logging.handlers import RotatingFileHandler
from pathlib import Path

from knn_desktop.data.write.atomic import make_private, make_private_folder
from knn_desktop.ui.kit.preferences import Preferences


class _PrivateLog(RotatingFileHandler):
    def _open(self) -> TextIOWrapper:
        """Open the log, both at the start and whenever it has grown full and begins again."""
        stream = super()._open()
        make_private(Path(self.baseFilename))
        return stream


def start_private_log(preferences: Preferences) -> None:
    """Make the program's folder private, with all that earlier runs left in it, and log there."""
    try:
        make_private_folder(preferences.folder)
        handler = _PrivateLog(preferences.log, maxBytes=2**20, backupCount=2, encoding="utf-8")
    except OSError as error:  # A read-only home is no reason not to start.
        logging.getLogger(__name__).warning("Cannot write the log: %s", error)
        return
    logging.basicConfig(handlers=[handler], format="%(asctime)s %(name)s: %(message)s")
