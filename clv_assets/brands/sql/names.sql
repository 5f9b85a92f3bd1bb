-- Each brand in each category, for checking the project's names against.
SELECT category, brand, min(day) AS first_day
FROM lines
WHERE day < $as_of
GROUP BY category, brand
