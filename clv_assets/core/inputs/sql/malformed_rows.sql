-- The rows of a query's file that could not be split into columns, in the shape that reasons.sql gives.
SELECT
    $file AS file, _row AS row_number, 'malformed_row' AS reason, json_object('row', _broken)::VARCHAR AS "values",
    NULL::DECIMAL(18, 4) AS amount, true AS counts
FROM stored
WHERE _broken <> ''
