-- `counted` leaves out the rows that the limit on unreadable ones does: anonymous rows, and the file's layout.
SELECT
    reason,
    count(*) AS rows,
    sum(amount) AS amount,
    count(*) FILTER (counts) AS counted,
    min({'file': file, 'row_number': row_number, 'values': "values"}, 3) FILTER (counts) AS examples
FROM (
    SELECT *, has_id AND reason NOT IN ('empty_row', 'totals_row', 'note_row', 'repeated_header') AS counts
    FROM rejected
)
GROUP BY reason
ORDER BY rows DESC, reason
