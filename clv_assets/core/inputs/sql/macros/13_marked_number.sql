-- A bare number as a cast reads it, if it is well formed with this decimal mark. Groups of two are India's.
CREATE MACRO marked_number(bare, mark) AS CASE
    WHEN mark = '.' AND regexp_full_match(bare, '-?(\d*|[1-9]\d{0,2}([,_]\d{2,3})*[,_]\d{3})(\.\d*)?([eE][-+]?\d+)?')
        THEN translate(bare, ',_', '')
    WHEN mark = ',' AND regexp_full_match(bare, '-?(\d*|[1-9]\d{0,2}([._]\d{3})+)(,\d*)?([eE][-+]?\d+)?')
        THEN translate(bare, ',._', '.')
END
