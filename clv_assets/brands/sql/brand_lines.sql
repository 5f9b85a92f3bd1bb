SELECT lines.*
FROM lines
JOIN roles ON lines.category = roles.category AND roles.kind = 'category'
JOIN targets ON lines.brand = targets.brand
