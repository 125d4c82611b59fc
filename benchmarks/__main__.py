"""Run benchmarks, print rows as they come, and write the tables into the docs."""

import argparse
from importlib import import_module
from pathlib import Path

from .tables import publish

# Each table is a function of that name, in this module.
TABLES = {
    "cubes": "cubes",
    "wide": "cubes",
    "threads": "threads",
    "reducer": "reducer",
    "end_to_end": "end_to_end",
    "latency": "end_to_end",
    "official": "accuracy",
    "accuracy": "accuracy",
    "ablation": "accuracy",
    "companions": "companions",
    "fine_tuned": "companions",
    "gans": "gans",
    "thresholds": "thresholds",
    "scaling": "scaling",
    "estimators": "everything",
    "commands": "everything",
    "duplicates": "duplicates",
    "duplicate_crops": "duplicates",
    "duplicate_times": "duplicates",
}


def main() -> None:
    parser = argparse.ArgumentParser("python -m benchmarks", description=__doc__)
    parser.add_argument("data", type=Path, help="the folder with the real data sets")
    parser.add_argument(
        "tables", nargs="*", help=f"any of {', '.join(TABLES)}; default all"
    )
    parser.add_argument("--dry", action="store_true", help="leave the docs as they are")
    args = parser.parse_args()
    if unknown := set(args.tables) - set(TABLES):
        parser.error(f"there is no table called {unknown.pop()!r}")
    if not (args.data / "covid-ct").is_dir():
        parser.error(f"{args.data} has no covid-ct folder: see docs/speed.md")
    for name in args.tables or TABLES:
        measure = getattr(import_module(f"benchmarks.{TABLES[name]}"), name)
        rows = []
        for row in measure(args.data):
            if not rows:
                print(*row, sep=" | ")
            print(*row.values(), sep=" | ", flush=True)
            rows.append(row)
        if not args.dry:
            publish(name, rows)


if __name__ == "__main__":
    main()
