"""Run the suites in `benchmarks/suites`. Each is a module with `run(large, seed)`."""

import argparse
import pkgutil
from importlib import import_module
from pathlib import Path

names = [module.name for module in pkgutil.iter_modules([str(Path(__file__).parent / "suites")])]
parser = argparse.ArgumentParser(prog="python -m benchmarks", description="Time tda_embed beside its peers.")
parser.add_argument("suites", nargs="*", help=f"any of {', '.join(names)} (default: all)")
parser.add_argument("--large", action="store_true", help="add the cases that take minutes")
parser.add_argument("--seed", type=int, default=2027, help="draw other inputs")
options = parser.parse_args()
for name in options.suites or names:
    print(f"\n## {name}", flush=True)
    import_module(f"benchmarks.suites.{name}").run(options.large, options.seed)
