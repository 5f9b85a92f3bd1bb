"""Time a cold run, and then a run with one more day of history.

python benchmarks/daily_run.py INPUT --as-of 2011-12-08
"""

import argparse
import tempfile
from datetime import date, timedelta

from measure import CLV, cost

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("input")
    parser.add_argument("--as-of", type=date.fromisoformat, required=True, help="of the cold run")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as out:
        days = options.as_of, options.as_of + timedelta(1)
        cold, warm = (cost(CLV, "run", options.input, "--out", out, "--as-of", day) for day in days)
    print(f"cold: {cold}\none new day: {warm}; {warm.seconds / cold.seconds:.2f} of the cold run (target: 0.33)")
