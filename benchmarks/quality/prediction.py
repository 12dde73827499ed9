"""The sections on predicting a class or a number: their tables, and their reports."""

from functools import partial
from statistics import fmean, geometric_mean

from benchmarks.quality import peers
from benchmarks.quality.contest import LEARNED, Result, contest
from benchmarks.quality.section import Line, Section, print_table
from knn_desktop import Folds, RandomShare

LIGHTGBM = "LightGBM"
_RIVAL = {LIGHTGBM: peers.lightgbm}
_ALL_PEERS = _RIVAL | {"Forest": peers.forest, "Linear": peers.linear}
_SMALL_ROWS = 2_500

# Each table has its file, and its options for `load`.
_LETTERS = "letter-recognition.data", {}
_SEOUL = "SeoulBikeData.csv", {"estimate": "Rented Bike Count"}
_TELCO = "Telco-Customer-Churn.csv", {}
_LARGER_TABLES = {
    "Letters": _LETTERS,
    "California": ("california_housing.csv", {"estimate": "median_house_value"}),
    "Adult": ("adult_full.csv", {"target": "income_bracket"}),
    "MAGIC": ("magic04.csv", {}),
    "Seoul bikes": _SEOUL,
    "Telco": _TELCO,
}
_RELATED_TABLES = {
    "Parkinson's": ("parkinsons_updrs.csv", {"estimate": "total_UPDRS", "ignore": ["motor_UPDRS"]}),
    "Seoul bikes": _SEOUL,
    "Occupancy": ("occupancy_datatest.txt", {"estimate": "CO2", "ignore": ["Light"]}),
}
_SMALL_TABLES = {
    "Letters": _LETTERS,
    "Splice": ("splice.data", {}),
    "Car": ("car.data", {}),
    "Telco": _TELCO,
    "Adult": ("adult_first5000.data", {}),
    "Titanic": ("titanic_train.csv", {}),
    "Heart": ("Heart.csv", {}),
    "Breast cancer": ("wisc_bc_data.csv", {}),
    "Ionosphere": ("ionosphere.csv", {}),
    "Glass": ("glass.data", {}),
    "House votes": ("house-votes-84.data", {}),
    "Seoul bikes": _SEOUL,
    "Red wine": ("winequality-red.csv", {"estimate": "quality"}),
    "Penguins": ("penguins.csv", {"estimate": "body_mass_g"}),
    "São Paulo traffic": ("sao_paulo_traffic.csv", {"estimate": "Slowness in traffic (%)"}),
}


def report_duel(results: dict[str, Result]) -> None:
    """Print the learned model beside LightGBM, with a line for each table."""
    lines = {table: _duel_line(result) for table, result in results.items()}
    ratios = [_loss_ratio(result) for result in results.values()]
    lines["Geometric mean"] = {"Loss ratio": geometric_mean(ratios)}
    lines["Worst"] = {"Loss ratio": max(ratios)}
    print_table("Table", lines)


def report_field(results: dict[str, Result]) -> None:
    """Print the duel, and then each figure for every model."""
    report_duel(results)
    classes = [table for table, result in results.items() if result.has_classes]
    numbers = [table for table in results if table not in classes]
    for title, figure, tables in [
        ("Accuracy", "headline", classes),
        ("Brier score", "loss", classes),
        ("Calibration error", "calibration_error", classes),
        ("R²", "headline", numbers),
    ]:
        if not tables:
            continue
        lines = {
            table: {model: getattr(one, figure) for model, one in results[table].scores.items()}
            for table in tables
        }
        means = {model: fmean(line[model] for line in lines.values()) for model in lines[tables[0]]}
        print_table(title, lines | {"Mean": means})


def _loss_ratio(result: Result) -> float:
    return result.scores[LEARNED].loss / result.scores[LIGHTGBM].loss


def _duel_line(result: Result) -> Line:
    ours = result.scores[LEARNED]
    theirs = result.scores[LIGHTGBM]
    line = {
        "Held out by": result.held_out_by,
        "Loss ratio": _loss_ratio(result),
        "Accuracy or R²": ours.headline,
        "LightGBM's": theirs.headline,
        "90% covers": result.coverage,
        "CPU seconds to learn": f"{result.seconds[LEARNED]:.1f}",
        "LightGBM's seconds": f"{result.seconds[LIGHTGBM]:.1f}",
    }
    if result.has_classes:
        line["Calibration error"] = ours.calibration_error
        line["LightGBM's error"] = theirs.calibration_error
        line["Classes in a set"] = f"{result.set_size:.2f}"
    return line


LARGER = Section(
    "Larger tables, by one random 70/30 split",
    {
        table: partial(contest, file, options | {"independent_rows": True}, RandomShare(), _RIVAL)
        for table, (file, options) in _LARGER_TABLES.items()
    },
    report_duel,
)
RELATED = Section(
    "New groups and later times, as the product finds them, by 5 folds",
    {table: partial(contest, *one, Folds(5), _RIVAL) for table, one in _RELATED_TABLES.items()},
    report_duel,
)
SMALL = Section(
    f"Tables of up to {_SMALL_ROWS:,} rows, held out as the product finds right, by 3 folds",
    {
        table: partial(
            contest, *one, Folds(3), _ALL_PEERS, most_rows=_SMALL_ROWS, with_textbook=True
        )
        for table, one in _SMALL_TABLES.items()
    },
    report_field,
)
