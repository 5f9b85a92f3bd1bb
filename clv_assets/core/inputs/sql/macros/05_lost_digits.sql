-- A spreadsheet shows a long id as 1.23457E+15, which many customers then share.
CREATE MACRO lost_digits(x) AS
CASE WHEN contains(x, '+') THEN regexp_full_match(x, '\s*\d([.,]\d+)?[eE]\+\d+\s*') ELSE false END
