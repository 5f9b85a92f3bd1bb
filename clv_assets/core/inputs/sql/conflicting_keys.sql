SELECT key, min(file) AS file, array_to_string(min(file || ' row ' || row_number, 3), ', ') AS places
FROM keyed
GROUP BY key
HAVING min(content) <> max(content)
ORDER BY key
LIMIT 1
