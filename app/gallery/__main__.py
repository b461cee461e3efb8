"""`python -m app.gallery [KIND...]` runs the showcase of each built-in problem, and rewrites its recording."""

import multiprocessing
import sys

from app.gallery.recorder import record_showcase, run_poster
from app.problems import PROBLEMS

if __name__ == "__main__":
    for kind in sys.argv[1:] or PROBLEMS.built_in:
        frame = run_poster(kind)
        with multiprocessing.get_context("spawn").Pool(1) as pool:
            pool.apply(record_showcase, (kind, frame))
        print(f"Recorded {kind}.", flush=True)
