-- Each column's distinct values, in one pass however wide the table. Digits above 1 may all count as 1:
-- they are read alike, except in a date or an exponent, and a column has few such shapes.
WITH cells AS (
    SELECT DISTINCT position, cell
    FROM (SELECT unnest(range({count})) AS position, unnest([{columns}]) AS cell FROM stored)
), shapes AS (
    SELECT DISTINCT
        position,
        if({as_shapes} AND NOT contains(lower(cell), 'e'), regexp_replace(cell, '[2-9]', '1', 'g'), cell) AS cell
    FROM cells
)
-- Blanks are left in as NULL: a filter would be pushed down to every row.
SELECT position, present(cell) AS cell FROM shapes ORDER BY position
