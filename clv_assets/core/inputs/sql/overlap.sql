-- Rows that an earlier file holds too. The second of two identical rows is matched only by another file's second.
SELECT file, row_number, 'in_another_file' AS reason, amount
FROM (SELECT *, row_number() OVER (PARTITION BY file, _key ORDER BY row_number) AS copy FROM keyed)
QUALIFY row_number() OVER (PARTITION BY _key, copy ORDER BY _progress DESC, file) > 1
