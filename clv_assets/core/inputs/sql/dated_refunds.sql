-- A refund with a date becomes a line of its own, so that the past is not rewritten. It is no row of the input.
SELECT * REPLACE ((amount + later_refund)::DECIMAL(18, 4) AS amount, day AS day, row_number AS row_number) FROM lines
UNION ALL
SELECT * REPLACE (-later_refund AS amount, refund_date AS day, NULL AS row_number) FROM lines WHERE later_refund > 0
