-- A digest of each day's rows, the same in any order.
SELECT day, count(*)::VARCHAR || ':' || sum(hash(r))::VARCHAR AS fingerprint
FROM given AS r
GROUP BY day
ORDER BY day
