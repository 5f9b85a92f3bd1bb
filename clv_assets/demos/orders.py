"""A simulated log of any size."""

import numpy as np
import pyarrow as pa

FIRST_DAY, DAYS = np.datetime64("2023-01-01"), 1096
_CUSTOMERS_A_BATCH = 500_000


def simulate_orders(customers: int, seed: int) -> pa.RecordBatchReader:
    """Pareto/NBD customers with Gamma-Gamma spend, who arrive evenly. Batches keep the memory flat."""
    rng = np.random.default_rng(seed)
    starts = range(0, customers, _CUSTOMERS_A_BATCH)
    batches = (_orders(rng, start + 1, min(_CUSTOMERS_A_BATCH, customers - start)) for start in starts)
    schema = pa.schema({"customer_id": pa.int64(), "date": pa.date32(), "amount": pa.float64()})
    return pa.RecordBatchReader.from_batches(schema, batches)


def _orders(rng: np.random.Generator, first_id: int, customers: int) -> pa.RecordBatch:
    arrival = rng.uniform(0, DAYS, customers)
    lifetime = 260 * rng.pareto(0.8, customers)
    active_days = np.minimum(lifetime, DAYS - arrival)
    repeats = rng.poisson(active_days * rng.gamma(0.9, 1 / 40, customers))
    everyone = np.arange(customers)
    buyer = np.concatenate([everyone, np.repeat(everyone, repeats)])
    day = arrival[buyer] + np.concatenate([np.zeros(customers), rng.random(repeats.sum())]) * active_days[buyer]
    typical_amount = 150 / rng.gamma(4.5, 1, customers)
    amount = np.maximum(rng.gamma(5, typical_amount[buyer] / 5), 0.01)
    order = np.argsort(day)
    columns = {"customer_id": first_id + buyer, "date": FIRST_DAY + day.astype(int), "amount": amount}
    return pa.record_batch({name: values[order] for name, values in columns.items()})
