"""These tables come with the product. Importing this module is cheap, for the welcome view."""

from dataclasses import dataclass, field
from importlib.resources import files
from pathlib import Path

from knn_desktop.core.settings import Categories, Scaling, Settings

RESOURCES = Path(str(files("knn_desktop.resources")))


@dataclass(frozen=True)
class Sample:
    title: str
    file: str
    blurb: str
    target: str
    axes: tuple[str, str] | None  # None opens on the map
    query: dict[str, float | str]  # With no values, a row is answered.
    query_name: str = ""
    settings: Settings = field(default_factory=Settings)
    ignore: tuple[str, ...] = ()
    shows_pixels: bool = False

    @property
    def path(self) -> Path:
        return RESOURCES / "samples" / self.file

    @property
    def picture(self) -> Path:
        return (RESOURCES / "pictures" / self.file).with_suffix(".png")


SAMPLES = (
    Sample(
        "Foods",
        "foods.csv",
        "Is a tomato a fruit? Fifteen foods, by sweetness and crunch.",
        "food_type",
        ("sweetness", "crunchiness"),
        {"sweetness": 6.0, "crunchiness": 4.0},
        "tomato",
        Settings(k=3, scaling=Scaling.NONE),
    ),
    Sample(
        "Tax",
        "tax.csv",
        "Ten tax returns: how far apart are two categories?",
        "cheat",
        ("taxable_income", "marital_status"),
        {"refund": "No", "marital_status": "Single", "taxable_income": 80.0},
        settings=Settings(k=3, categories=Categories.MVDM),
    ),
    Sample(
        "Iris",
        "iris.csv",
        "Three species of iris, by the size of their petals and sepals.",
        "species",
        ("petal length (cm)", "petal width (cm)"),
        {"petal length (cm)": 5.1, "petal width (cm)": 1.7},
    ),
    Sample(
        "Wine",
        "wine.csv",
        "Three cultivars. Switch scaling off and watch the accuracy fall.",
        "cultivar",
        ("alcohol", "flavanoids"),
        {"alcohol": 13.0, "flavanoids": 2.2},
        settings=Settings(scaling=Scaling.ZSCORE),
    ),
    Sample(
        "Breast cancer",
        "breast_cancer.csv",
        "Benign or malignant, from 30 measurements of cell nuclei.",
        "diagnosis",
        ("worst radius", "worst concave points"),
        {"worst radius": 16.5, "worst concave points": 0.125},
    ),
    Sample(
        "Penguins",
        "penguins.csv",
        "Three species, from numbers and categories, with some blanks.",
        "species",
        ("bill_length_mm", "flipper_length_mm"),
        {"bill_length_mm": 44.0, "flipper_length_mm": 200.0},
        ignore=("year",),
    ),
    Sample(
        "Cars",
        "cars.csv",
        "How far on a gallon? Estimate a number from similar cars.",
        "mpg",
        ("weight", "horsepower"),
        {"weight": 2800.0, "horsepower": 100.0},
    ),
    Sample(
        "Messages",
        "messages.csv",
        "Type a message and see its topic. Made up and model-labelled.",
        "topic",
        None,
        {"message": "The courier never came, and my parcel is now three days late."},
        settings=Settings(auto=True),
    ),
    Sample(
        "Digits",
        "digits.csv",
        "Draw a digit, and see whose handwriting it is like.",
        "digit",
        None,
        {},
        settings=Settings(k=5, scaling=Scaling.NONE),
        shows_pixels=True,
    ),
    Sample(
        "Mixture",
        "mixture.csv",
        "Two classes that overlap. Drag k to smooth the boundary.",
        "class",
        ("x", "y"),
        {"x": 0.5, "y": 0.5},
        settings=Settings(k=15, scaling=Scaling.NONE),
    ),
)
