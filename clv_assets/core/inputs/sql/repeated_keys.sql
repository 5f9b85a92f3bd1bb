SELECT file, row_number, 'repeated_row' AS reason, NULL::DECIMAL(18, 4) AS amount
FROM keyed
QUALIFY row_number() OVER (PARTITION BY key ORDER BY file, row_number) > 1
