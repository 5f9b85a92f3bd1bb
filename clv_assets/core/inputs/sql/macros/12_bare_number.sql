-- Without its currency and spaces, and with any sign of a negative as a leading minus.
CREATE MACRO bare_number(x) AS regexp_replace(
    regexp_replace(
        translate(x, '−–', '--'),
        '[A-Z]{0,3}\p{Sc}|\b[A-Z]{3}|[A-Z]{3}\b|kr\.?|zł|Kč|Ft|Fr\.|Rs\.?|lei|円|元|^\s*[''+]', '', 'g'
    ).regexp_replace('(\d)[\pZ''’](\d{3})', '\1_\2', 'g').regexp_replace('(\d)[\pZ''’](\d{3})', '\1_\2', 'g')
    .regexp_replace('^[\pZ\s]*([-(]?)[\pZ\s]*(.*?)[\pZ\s]*([-)]?)[\pZ\s]*$', '\1\2\3'),
    '^\(-?(.*)\)$|^([^-].*)-$', '-\1\2'
)
