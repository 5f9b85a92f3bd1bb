-- A row counts as often as the part that holds it most often.
SELECT {columns}
FROM (SELECT DISTINCT {columns}, row_number() OVER (PARTITION BY _part, {columns} ORDER BY _row) AS _copy FROM stored)
