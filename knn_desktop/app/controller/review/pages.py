"""Review has several lists. Only those that apply are offered, and only the one showing runs."""

from knn_desktop.app.controller.state import WindowState
from knn_desktop.app.state.tabs import ReviewPage, Tab


class ReviewPages:
    def __init__(self, state: WindowState) -> None:
        self._state = state

    @property
    def pages(self) -> tuple[ReviewPage, ...]:
        """Return the pages that apply to the open table. The first is the default."""
        return (ReviewPage.SUSPECTS,)

    @property
    def page(self) -> ReviewPage:
        """Return the chosen page, or the default where none is chosen or it cannot apply."""
        chosen = self._state.view.review_page
        return chosen if chosen and chosen in self.pages else self.pages[0]

    def shows(self, page: ReviewPage) -> bool:
        return self._state.is_open and self._state.view.tab is Tab.REVIEW and self.page is page
