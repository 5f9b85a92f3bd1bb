CREATE MACRO as_flag(x) AS CASE
    WHEN lower(trimmed(x)) IN ('1', '1.0', 'true', 't', 'yes', 'y', 'ja', 'oui', 'si', 'sí', 'wahr', 'vrai') THEN true
    WHEN lower(trimmed(x)) IN ('0', '0.0', 'false', 'f', 'no', 'n', 'nein', 'non', 'falsch', 'faux') THEN false
END
