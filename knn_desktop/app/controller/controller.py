"""Widgets talk only to the controller, which has state to read, results and commands."""

from knn_desktop.app.controller.edits import Edits
from knn_desktop.app.controller.exploring import Exploring
from knn_desktop.app.controller.files import Files
from knn_desktop.app.controller.pictures.commands import PictureCommands
from knn_desktop.app.controller.pictures.pixels import PixelCommands
from knn_desktop.app.controller.plot.overlays import Overlays
from knn_desktop.app.controller.predictions import PredictionResults
from knn_desktop.app.controller.quality import Quality
from knn_desktop.app.controller.queries import QueryEdits
from knn_desktop.app.controller.question import TargetQuestion
from knn_desktop.app.controller.results import Results
from knn_desktop.app.controller.review.checks import Checks
from knn_desktop.app.controller.review.labelling import Labelling
from knn_desktop.app.controller.review.pages import ReviewPages
from knn_desktop.app.controller.state import WindowState
from knn_desktop.app.controller.steps import StepEdits
from knn_desktop.app.controller.studies import Studies
from knn_desktop.app.runtime.jobs import Jobs, Lane


class Controller(WindowState):
    """The controller is the state, with an attribute for each group of results or commands."""

    def __init__(self, jobs: Jobs) -> None:
        super().__init__(jobs)
        self.results = Results(self)
        self.overlays = Overlays(self, self.results)
        self.quality = Quality(self, self.results)
        self.review = ReviewPages(self)
        self.labelling = Labelling(self, self.review)
        self.checks = Checks(self, self.review)
        self.studies = Studies(self, self.review)
        self.predictions = PredictionResults(self)
        self.exploring = Exploring(self)
        self.queries = QueryEdits(self, self.results, self.overlays)
        self.pixels = PixelCommands(self)
        self.pictures = PictureCommands(self)
        self.files = Files(self)
        self.question = TargetQuestion(self, self.files)
        self.edits = Edits(self, self.question)
        self.steps = StepEdits(self, self.edits)

    def close(self) -> None:
        super().close()
        self.jobs.close(finish=(Lane.SAVE, Lane.EXPORT))
