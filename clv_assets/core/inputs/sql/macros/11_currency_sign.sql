CREATE MACRO currency_sign(x) AS
nullif(regexp_extract(x, '[A-Z]{0,3}\p{Sc}|[A-Z]{3}|kr\.?|zł|Kč|Ft|Fr\.|Rs\.?|lei|円|元'), '')
