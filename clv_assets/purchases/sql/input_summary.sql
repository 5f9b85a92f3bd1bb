-- The reader's summary, with the accepted lines split at $as_of.
SELECT input, status, rows, CAST(amount AS DECIMAL(38, 4)) AS amount
FROM line_summary
WHERE status <> 'accepted'
UNION ALL
SELECT 'transactions', status, rows, amount
FROM accepted
