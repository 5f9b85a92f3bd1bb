SELECT
    CASE WHEN day < $as_of THEN 'accepted' ELSE 'on_or_after_as_of' END AS status,
    count(row_number) AS rows,  -- A dated refund adds a line to its row.
    sum(amount) AS amount
FROM lines
GROUP BY 1
