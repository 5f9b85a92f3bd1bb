SELECT as_of, count(*) AS customers, sum(COLUMNS('expected_(purchases|revenue)_\d+m$'))
FROM score_history
GROUP BY as_of
ORDER BY as_of
