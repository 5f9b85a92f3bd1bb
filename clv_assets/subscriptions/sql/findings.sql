SELECT
    min(file) AS file,
    count(*) FILTER (has_left AND reason IS NULL) AS leavers,
    list(DISTINCT upper(currency)) FILTER (currency IS NOT NULL AND reason IS NULL) AS currencies
FROM judged
