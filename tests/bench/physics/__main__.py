import argparse
import sys

from ..verdicts import Verdicts
from .ablations import ROWS, run_ablations
from .cases import FOLDERS, HARD, SHARED
from .scores import run_scores

if __name__ == "__main__":
    parser = argparse.ArgumentParser(prog="python -m tests.bench.physics")
    parser.add_argument("part", choices=("fast", "best", "ablations"))
    parser.add_argument("--folders", nargs="+", choices=FOLDERS)
    parser.add_argument("--rows", nargs="+", choices=ROWS, default=ROWS, help="of the ablations")
    parser.add_argument("--budget", type=float, help="for adaptation, in lengths of each clip")
    parser.add_argument("--workers", type=int, help="processes; by default one for each core")
    parser.add_argument("--explain", action="store_true", help="name the clips that miss")
    chosen = parser.parse_args()
    if not (SHARED / "cases").is_dir():
        sys.exit("This needs the cases and the yardstick in ../shared.")
    verdicts = Verdicts(chosen.explain)
    if chosen.part == "ablations":
        run_ablations(verdicts, chosen.workers, chosen.rows, chosen.folders or HARD, chosen.budget)
    else:
        run_scores(verdicts, chosen.workers, chosen.part, chosen.folders or FOLDERS, chosen.budget)
    sys.exit(0 if verdicts.all_met else 1)
