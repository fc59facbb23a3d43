"""The long soundness campaign: `python -m benchmarks.campaign --trials 100000`."""

import argparse
import sys
from collections import Counter

from joblib import Parallel, delayed
from tqdm import tqdm

from benchmarks.trials import outcome
from tda_embed import BudgetError

_HARMLESS = ("certified", "inconclusive", "refused")


def guarded(seed: int, large: bool) -> str:
    try:
        return outcome(seed, large)
    except BudgetError:
        return "refused"
    except Exception as error:
        return f"raised {type(error).__name__}"


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--trials", type=int, default=100_000)
    parser.add_argument("--first-seed", type=int, default=10**6)
    parser.add_argument("--jobs", type=int, default=-1)
    parser.add_argument("--large", action="store_true", help="shapes of three to five dimensions")
    options = parser.parse_args()
    seeds, counts = range(options.first_seed, options.first_seed + options.trials), Counter[str]()
    results = Parallel(options.jobs, return_as="generator")(
        delayed(guarded)(seed, options.large) for seed in seeds
    )
    for seed, result in zip(seeds, tqdm(results, total=len(seeds), disable=None), strict=True):
        counts[result] += 1
        if result not in _HARMLESS:
            print(f"seed {seed}: {result}", flush=True)
    print(dict(counts))
    sys.exit(any(result not in _HARMLESS for result in counts))
