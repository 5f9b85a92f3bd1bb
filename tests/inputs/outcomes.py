def lines(reading):
    return sorted((row.customer_id, str(row.day.date()), row.amount) for row in reading.rows.df().itertuples())


def reasons(reading):
    return {row.row_number: row.reason for row in reading.rejected_rows.df().itertuples()}
