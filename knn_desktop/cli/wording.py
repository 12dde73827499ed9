"""Text that several commands print."""

from knn_desktop.app.analysis.model import Model
from knn_desktop.app.analysis.wording import describe_settings
from knn_desktop.core.settings import Settings


def settings_text(model: Model, settings: Settings) -> str:
    described = describe_settings(settings, model.idle_settings)
    return "; ".join(f"{title} = {text}" for title, text in described.items())
