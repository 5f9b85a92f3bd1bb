-- Of the purchases in finished periods, the share made at this point of the period or later.
SELECT avg(CASE WHEN ((month(day) - 1) % $months) * 100 + day(day) >= $position THEN 1.0 ELSE 0.0 END) AS share
FROM purchases
WHERE day < $period_start
