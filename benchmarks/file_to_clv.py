"""Time a script that goes from a simulated CSV file to everyone's CLV, imports included, beside one with lifetimes.

python benchmarks/file_to_clv.py [--customers N]
"""

import argparse
import sys
import tempfile
from pathlib import Path

from measure import CLV, cost

OURS = """
import sys
from clv_assets import summarize
from clv_assets.models import BetaGeoNBD, GammaGamma, lifetime_value

rfm = summarize(sys.argv[1])
lifetime_value(BetaGeoNBD().fit(rfm), GammaGamma().fit(rfm), rfm, horizon_months=12)
"""
THEIRS = """
import sys
import pandas as pd
from lifetimes import BetaGeoFitter, GammaGammaFitter
from lifetimes.utils import summary_data_from_transaction_data

rfm = summary_data_from_transaction_data(pd.read_csv(sys.argv[1]), "customer_id", "date", "amount")
history, repeat = (rfm["frequency"], rfm["recency"], rfm["T"]), rfm.query("frequency > 0")
spend = GammaGammaFitter().fit(repeat["frequency"], repeat["monetary_value"])
spend.customer_lifetime_value(BetaGeoFitter().fit(*history), *history, rfm["monetary_value"], time=12)
"""

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--customers", type=int, default=1_000_000)
    with tempfile.TemporaryDirectory() as folder:
        cost(CLV, "simulate", log := Path(folder, "orders.csv"), "--customers", parser.parse_args().customers)
        ours, theirs = (
            min(cost(sys.executable, "-W", "ignore", "-c", script, log) for _ in range(2)) for script in (OURS, THEIRS)
        )
    print(f"ours: {ours}\nlifetimes: {theirs}\n{theirs.seconds / ours.seconds:.1f} times faster (target: 6)")
