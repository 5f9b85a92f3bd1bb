-- The typed lines that are not accepted.
SELECT * FROM (
    SELECT file, row_number, day, amount, CASE
        WHEN outcome IS NOT NULL THEN outcome
        WHEN day IS NULL THEN 'missing_date'
        WHEN amount IS NULL AND $has_amounts THEN 'missing_amount'
        WHEN customer_id IS NULL OR customer_id = $guest_id THEN 'anonymous'
    END AS reason
    FROM lines
)
WHERE reason IS NOT NULL
