-- A row counts as often as the part that holds it most often.
SELECT * EXCLUDE (_copy) FROM (
    SELECT DISTINCT * EXCLUDE (_part, _row, _broken),
        row_number() OVER (PARTITION BY _part, struct_pack(*COLUMNS(* EXCLUDE (_part, _row, _broken)))) AS _copy
    FROM stored
)
