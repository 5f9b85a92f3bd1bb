-- The first branch spares plain numbers the patterns.
CREATE MACRO as_id(x) AS CASE
    WHEN x >= '0' AND x < ':' AND NOT contains(x, '.') AND NOT contains(x, ' ') AND NOT contains(x, chr(160)) THEN x
    WHEN lower(trimmed(x)) IN ('guest', 'anonymous', 'unknown', 'undefined', '(blank)', '(none)', 'walk-in') THEN NULL
    WHEN is_total(x) THEN NULL
    ELSE nfc_normalize(regexp_replace(present(x), '^(-?\d+)\.0+$|^="(.*)"$', '\1\2'))
END
