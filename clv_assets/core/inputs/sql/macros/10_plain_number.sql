-- Text that a cast reads rightly whatever the decimal mark. 1.234 could be thousands.
CREATE MACRO plain_number(x) AS
CASE WHEN NOT (x LIKE '%.___' OR contains(x, '_') OR suffix(x, ' ')) THEN x END
