SELECT
    reason,
    count(*) AS rows,
    sum(amount) AS amount,
    count(*) FILTER (counts) AS counted
FROM rejected
GROUP BY reason
ORDER BY rows DESC, reason
