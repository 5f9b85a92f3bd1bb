-- Text that looks the same is one value, however its accents and spaces are encoded. Most text needs nothing done.
CREATE MACRO as_label(x) AS CASE
    WHEN regexp_full_match(x, '[!-~]([ -~]*[!-~])?') THEN x
    ELSE nfc_normalize(replace(trimmed(x), chr(160), ' '))
END
