SELECT day, count(*) AS purchases
FROM purchases
WHERE day >= $since
GROUP BY day
