"""Notices are messages to the user: banners, and short confirmations in the status bar."""

import logging
from collections.abc import Callable, Iterator
from dataclasses import dataclass

from knn_desktop.data.pictures.model_files import SOURCE, ModelMissing, NotDownloaded
from knn_desktop.util.errors import InputError

log = logging.getLogger(__name__)

PICTURE_MODEL = "picture-model"
"""This is the topic of the notice that the model for photographs cannot be had."""

_NOT_DOWNLOADED = (
    f"These pictures are compared by the model for photographs, {SOURCE}, which is not on this "
    "computer."
)


@dataclass(frozen=True)
class Remedy:
    """A remedy is a button on a banner."""

    label: str
    run: Callable[[], object]


@dataclass(frozen=True)
class Notice:
    """A notice is shown as a banner. A newer one on the same topic replaces it."""

    topic: str
    text: str
    level: str = "error"  # or "warning" or "info"
    remedies: tuple[Remedy, ...] = ()
    lasting: bool = False  # it stays when another file is opened


class Notices:
    """This holds the posted notices, newest first. It calls `changed` after each change."""

    def __init__(self, changed: Callable[[], None]) -> None:
        self._changed = changed
        self._by_topic: dict[str, Notice] = {}
        self._logged: set[str] = set()
        self.dismissed: frozenset[str] = frozenset()
        self.confirmation = "", 0  # the number tells a repeated text from the one before

    def __iter__(self) -> Iterator[Notice]:
        return reversed(self._by_topic.values())

    def __contains__(self, topic: str) -> bool:
        return topic in self._by_topic

    def get(self, topic: str) -> Notice | None:
        return self._by_topic.get(topic)

    def remove(self, topic: str) -> None:
        """Remove a topic's notice. As with `reset`, the banner goes at the next refresh."""
        self._by_topic.pop(topic, None)

    def reset(self) -> None:
        """Drop what was said about the previous table."""
        self._by_topic = {topic: one for topic, one in self._by_topic.items() if one.lasting}
        self.dismissed = frozenset()

    def tell(self, notice: Notice) -> None:
        self.remove(notice.topic)
        self._by_topic[notice.topic] = notice
        self.dismissed -= {notice.text}
        self._changed()

    def confirm(self, text: str) -> None:
        """Say in the status bar that something is done."""
        self.confirmation = text, self.confirmation[1] + 1
        self._changed()

    def dismiss(self, notice: Notice) -> None:
        self.remove(notice.topic)
        self.dismissed |= {notice.text}
        self._logged.discard(notice.text)
        self._changed()

    def report_error(self, error: BaseException, *remedies: Remedy, topic: str = "input") -> None:
        """Show a failure, and log it unless it is an InputError.

        A notice on the topic "input" explains a refused change, so the next change removes it.
        """
        if isinstance(error, ModelMissing):  # Its banner has a button in place of the options.
            text = _NOT_DOWNLOADED if isinstance(error, NotDownloaded) else str(error)
            notice = Notice(PICTURE_MODEL, text)
        elif isinstance(error, InputError):
            notice = Notice(topic, str(error), remedies=remedies)
        else:
            cause = f"{type(error).__name__}: {error}"
            notice = Notice("bug", f"Something went wrong ({cause}). Your work is still open.")
            if notice.text in self._logged:  # a fault in drawing recurs at every refresh
                return
            self._logged.add(notice.text)
            log.error("Unexpected error", exc_info=error)
        if self.get(notice.topic) != notice:
            self.tell(notice)
