import argparse
import dataclasses
import fnmatch
import json
import os
from pathlib import Path

import covey as cv
from bench.harness import Skip, measure
from bench.report import HEADER, line
from bench.rows import ROWS


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m bench", description="covey beside its peers")
    parser.add_argument("rows", nargs="*", default=["target/*"], help="names; * matches anything")
    parser.add_argument("--list", action="store_true", help="print all row names")
    parser.add_argument("--alone", action="store_true", help="time covey only")
    parser.add_argument("--seed", type=int, default=0, help="of the generated inputs")
    parser.add_argument(
        "--patience", type=float, default=10, help="slower peers run once (seconds)"
    )
    parser.add_argument("--json", type=Path, help="append each row's figures to this file")
    options = parser.parse_args()
    if options.list:
        print("\n".join(row.name for row in ROWS))
        return
    os.environ["BENCH_SEED"] = str(options.seed)
    chosen = [row for row in ROWS if any(fnmatch.fnmatch(row.name, f"*{p}*") for p in options.rows)]
    if not chosen:
        parser.error("no row has such a name; see --list")
    cv.show_config()
    print("", HEADER, sep="\n")
    for row in chosen:
        try:
            outcome = measure(row.build(), not options.alone, options.patience)
        except (Skip, ImportError) as reason:
            print(f"| {row.name} | | | | | | skipped: {reason} |")
            continue
        figures = {
            "row": row.name,
            "target": row.target,
            "limit": row.megabytes,
        } | dataclasses.asdict(outcome)
        print(line(figures), flush=True)
        if options.json:
            with options.json.open("a") as file:
                print(json.dumps(figures), file=file)


if __name__ == "__main__":
    main()
