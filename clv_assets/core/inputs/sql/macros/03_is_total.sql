CREATE MACRO is_total(x) AS
regexp_matches(x, '(?i)^\s*((grand|sub)[ -]?)?(totals?|totale|totaal|sum|summe|gesamt|gesamtsumme)\s*(:.*|\(.*\))?\s*$')
