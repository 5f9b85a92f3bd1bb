SELECT * FROM unread
UNION ALL BY NAME
SELECT 'subscriptions' AS input, file, row_number, judged.reason, to_json(as_read)::VARCHAR AS "values"
FROM given AS as_read JOIN judged USING (file, row_number)
WHERE judged.reason IS NOT NULL
ORDER BY file, row_number
