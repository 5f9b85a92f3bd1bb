-- The first two branches spare plain numbers, codes and addresses the slow tests below.
CREATE MACRO as_id(x) AS CASE
    WHEN x >= '0' AND x < ':' AND NOT contains(x, '.') AND NOT contains(x, ' ') AND NOT contains(x, chr(160)) THEN x
    WHEN regexp_full_match(x, '[\w#-]*\d[\w-]*|[\w.+-]+@[\w.-]+') THEN x
    WHEN lower(trimmed(x)) IN ('guest', 'anonymous', 'unknown', 'undefined', '(blank)', '(none)', 'walk-in') THEN NULL
    WHEN is_total(x) THEN NULL
    ELSE nfc_normalize(regexp_replace(present(x), '^(-?\d+)\.0+$|^="(.*)"$', '\1\2'))
END
