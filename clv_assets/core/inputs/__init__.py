"""One reader for every input section of the project file.

`sources` turns any source into parts that stream rows. `columns` finds ours among the user's, `spellings` decides how
dates and numbers are written, `typed` converts them, and `screening` accounts for every row that is not accepted.
"""

from clv_assets.core.inputs.reading import Field, Reading
from clv_assets.core.inputs.sections import column_names, read_customers, read_events, read_input
from clv_assets.core.inputs.transactions import read_transactions, recognised_columns

__all__ = [
    "Field",
    "Reading",
    "column_names",
    "read_customers",
    "read_events",
    "read_input",
    "read_transactions",
    "recognised_columns",
]
