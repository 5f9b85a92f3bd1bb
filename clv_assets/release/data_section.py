"""The report's part on what was read and what was set aside, which every project has."""

from clv_assets.core.results import Results
from clv_assets.core.sections import Block, Grid, Section, Text


def data_section(results: Results) -> Section:
    summary = results.df(
        """SELECT input, replace(status, '_', ' ') AS status, rows, amount FROM input_summary
           ORDER BY input DESC, status <> 'accepted', rows DESC"""
    )
    aside, total = summary["rows"][summary["status"] != "accepted"].sum(), summary["rows"].sum()
    title = f"{aside:,} of {total:,} input rows were set aside" if aside else f"All {total:,} input rows were used"
    caption = "The table rejected_rows lists the rows that could not be used, with their files and row numbers."
    formats = {"rows": "count", "amount": "money"}
    blocks: list[Block] = [Grid(title, summary.dropna(axis=1, how="all"), formats, caption if aside else "")]
    if results.has("refunds") and (unmatched := results.value("SELECT sum(matched_amount - amount) FROM refunds")):
        blocks.append(
            Text(
                f"Refunds of {results.money(float(unmatched))} match no earlier purchase. They count against "
                "revenue, and do not lower the value of any purchase."
            )
        )
    understood = results.df("SELECT topic AS input, note AS reading FROM notes WHERE level = 'input'")
    blocks.append(Grid("How the input was understood", understood))
    return Section("The data", blocks, order=85)
