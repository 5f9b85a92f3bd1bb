SELECT reason AS status, count(*) AS rows, arg_min(file || ' row ' || row_number, (file, row_number), 3) AS examples
FROM judged
WHERE reason IS NOT NULL
GROUP BY reason
ORDER BY reason
