"""Scores the product on public tables beside its peers, and prints Markdown tables."""

import argparse
import multiprocessing
import os
import sys
from concurrent.futures import ProcessPoolExecutor

from benchmarks.harness import Skipped
from benchmarks.quality import labelling, pictures, prediction, text
from knn_desktop.util.parallel import CORES

# The slowest come first, so that no core is left alone with a long task at the end.
SECTIONS = {
    "pictures": pictures.PICTURES,
    "larger": prediction.LARGER,
    "related": prediction.RELATED,
    "small": prediction.SMALL,
    "text": text.TEXT,
    "labelling": labelling.LABELLING,
}


def main() -> None:
    tasks = chosen_tasks()
    # Each core has a task of its own. Idle BLAS threads would spin, and count as CPU time.
    os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1")
    pool = ProcessPoolExecutor(CORES, multiprocessing.get_context("spawn"))
    try:
        started = {
            name: {table: pool.submit(SECTIONS[name].tasks[table]) for table in tables}
            for name, tables in tasks.items()
        }
        for name, futures in started.items():
            results = {table: future.result() for table, future in futures.items()}
            print(f"\n## {SECTIONS[name].title}")
            SECTIONS[name].report(results)
    except Skipped as reason:
        sys.exit(f"The benchmark cannot run: {reason}.")
    finally:
        pool.shutdown(cancel_futures=True)


def chosen_tasks() -> dict[str, list[str]]:
    """Return the tables of each section that the command line asks for."""
    parser = argparse.ArgumentParser(prog="python -m benchmarks.quality", description=__doc__)
    parser.add_argument("names", nargs="*", metavar="SECTION", help=f"of: {', '.join(SECTIONS)}")
    parser.add_argument("--table", action="append", help="only this table; it can be repeated")
    arguments = parser.parse_args()
    names = arguments.names or list(SECTIONS)
    if unknown := set(names) - set(SECTIONS):
        parser.error(f"there is no section called {', '.join(sorted(unknown))}")
    known = {table for name in names for table in SECTIONS[name].tasks}
    wanted = set(arguments.table or known)
    if wanted - known:
        parser.error(f"the tables to choose from are {', '.join(sorted(known))}")
    tasks = {name: [table for table in SECTIONS[name].tasks if table in wanted] for name in names}
    return {name: tables for name, tables in tasks.items() if tables}


if __name__ == "__main__":
    main()
