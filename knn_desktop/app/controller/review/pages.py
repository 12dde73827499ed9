"""Review has several lists. Only those that apply are offered, and only the one showing runs."""

from knn_desktop.app.analysis.labelling.labels import is_mostly_blank
from knn_desktop.app.controller.state import WindowState
from knn_desktop.app.state.tabs import ReviewPage, Tab


class ReviewPages:
    def __init__(self, state: WindowState) -> None:
        self._state = state

    @property
    def pages(self) -> tuple[ReviewPage, ...]:
        """Return the pages that apply to the open table. The first is the default."""
        model = self._state.model
        if model is None:  # Names alone make no model, but they can still be duplicates.
            return (ReviewPage.DUPLICATES,)
        checks = ReviewPage.ODD, ReviewPage.DUPLICATES
        # Until there are enough labels, the model has no target although the table has one.
        return self._with_labelling((ReviewPage.SUSPECTS, *checks) if model.target else checks)

    def _with_labelling(self, others: tuple[ReviewPage, ...]) -> tuple[ReviewPage, ...]:
        """Add the page for labelling where there are blanks. It leads where most rows have one."""
        document = self._state.document
        target = document.table.target
        if target is None or target.expression:
            return others
        if is_mostly_blank(document.table):
            return (ReviewPage.LABEL, *others)
        is_chosen = self._state.view.review_page is ReviewPage.LABEL
        applies = target.blanks or document.by_model or is_chosen
        return (*others, ReviewPage.LABEL) if applies else others

    @property
    def page(self) -> ReviewPage:
        """Return the chosen page, or the default where none is chosen or it cannot apply."""
        chosen = self._state.view.review_page
        return chosen if chosen and chosen in self.pages else self.pages[0]

    def shows(self, page: ReviewPage) -> bool:
        return self._state.is_open and self._state.view.tab is Tab.REVIEW and self.page is page
