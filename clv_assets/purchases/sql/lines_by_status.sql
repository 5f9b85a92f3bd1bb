SELECT
    CASE WHEN day < $as_of THEN 'accepted' ELSE 'on_or_after_as_of' END AS status,
    count(*) AS rows,
    sum(amount) AS amount
FROM lines
GROUP BY 1
