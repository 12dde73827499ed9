"""The one object that widgets talk to: state to read, results to show, and intents to send."""

from knn_desktop.app.edits import Edits
from knn_desktop.app.files import Files
from knn_desktop.app.jobs import Jobs
from knn_desktop.app.overlays import Overlays
from knn_desktop.app.queries import Queries
from knn_desktop.app.results import Results
from knn_desktop.app.store import Store
from knn_desktop.app.studies import Studies


class Controller(Store):
    def __init__(self, jobs: Jobs) -> None:
        super().__init__(jobs)
        self.results = Results(self)
        self.overlays = Overlays(self, self.results)
        self.studies = Studies(self)
        self.queries = Queries(self, self.results)
        self.edits = Edits(self)
        self.files = Files(self)

    def close(self) -> None:
        super().close()
        self.jobs.close(finish=("save", "export"))
