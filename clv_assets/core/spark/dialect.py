"""From DuckDB's SQL to Spark's. sqlglot does most of it. Here is what it leaves invalid, or meaning another thing."""

import re
from collections.abc import Callable, Mapping

import sqlglot
from sqlglot import exp


def translated(text: str, views: Mapping[str, str]) -> str:
    """`views` gives the name that each table has in the session."""
    statement = sqlglot.parse_one(text, read="duckdb")
    # Children first, so that a rule sees what is under it already rewritten.
    for node in reversed(list(statement.walk())):
        if (rule := _RULES.get(type(node))) and (rewritten := rule(node)) is not None:
            node.replace(rewritten)
    inner = {cte.alias.lower() for cte in statement.find_all(exp.CTE)}
    views = {name.lower(): view for name, view in views.items() if name.lower() not in inner}
    for table in statement.find_all(exp.Table):
        if view := views.get(table.name.lower()):
            table.set("alias", table.args.get("alias") or exp.TableAlias(this=table.this))
            table.set("this", exp.to_identifier(view))
    return statement.sql("spark", comments=False, unsupported_level=sqlglot.ErrorLevel.RAISE)


def _call(name: str, *arguments: exp.Expr) -> exp.Expr:
    """A function of Spark's, which sqlglot is to leave as it is."""
    return exp.Anonymous(this=name, expressions=[it.copy() for it in arguments])


def _double(node: exp.Expr) -> exp.Expr:
    """DuckDB divides decimals as doubles. Spark would round to a few places."""
    return exp.cast(node, "DOUBLE")


def _star(node: exp.Star) -> None:
    """Spark has no REPLACE. The replaced columns come last there."""
    if replaced := node.args.get("replace"):
        node.set("except_", [*(node.args.get("except_") or []), *(exp.column(it.args["alias"]) for it in replaced)])
        node.set("replace", None)
        select = node.find_ancestor(exp.Select)
        assert select
        select.set("expressions", [*select.expressions, *replaced])


def _filter(node: exp.Filter) -> exp.Expr | None:
    """A window's aggregate takes no FILTER."""
    if not isinstance(node.parent, exp.Window):
        return None
    value = exp.Literal.number(1) if isinstance(node.this.this, exp.Star) else node.this.this
    node.this.set("this", exp.case().when(node.expression.this, value))
    return node.this


def _window(node: exp.Window) -> None:
    """A named window cannot be added to, as in OVER (run ORDER BY day)."""
    select = node.find_ancestor(exp.Select)
    for named in select.args.get("windows") or [] if select and node.alias else []:
        if named.name == node.alias:
            node.set("alias", None)
            for part, value in named.copy().args.items():
                if part in ("partition_by", "order", "spec") and value:
                    node.set(part, value)


def _hash(node: exp.Anonymous) -> exp.Expr:
    """Like DuckDB's, it has 64 bits, tells NULLs apart, is never negative and can be summed. The values differ."""
    select = node.find_ancestor(exp.Select)
    source = select.args.get("from_") if select else None
    values = []
    for value in node.expressions:
        if isinstance(value, exp.Columns):
            value = value.this
        elif source and isinstance(value, exp.Column) and value.name == source.this.alias:
            value = exp.Star()
        values.append(value)
    signed = exp.cast(_call("xxhash64", exp.cast(_call("struct", *values), "TEXT")), "DECIMAL(20, 0)")
    return exp.paren(signed + 2**63)


def _function(node: exp.Anonymous) -> exp.Expr | None:
    match node.name.lower():
        case "hash":
            return _hash(node)
        case "isfinite":  # NaN is the greatest number in both.
            return exp.paren(_call("abs", *node.expressions) < exp.cast(exp.Literal.string("Infinity"), "DOUBLE"))
        case "timezone":
            zone, time = node.expressions
            return exp.cast(_call("from_utc_timestamp", time, zone), "TIMESTAMPNTZ")
    return None


def _regexp_replace(node: exp.RegexpReplace) -> exp.Expr:
    """Spark writes groups as $1, and replaces every match. So does DuckDB with 'g', or if the pattern is anchored."""
    pattern, replacement, flags = node.expression, node.args["replacement"], node.args.get("modifiers")
    every = (flags.name == "g") if flags else all(it.startswith("^") for it in pattern.name.split("|"))
    if not (every and replacement.is_string):
        raise sqlglot.UnsupportedError(f"Spark has no {node.sql('duckdb')}")
    groups = re.sub(r"\\(\d)", r"$\1", replacement.name.replace("$", r"\$"))
    return _call("regexp_replace", node.this, pattern, exp.Literal.string(groups))


_RULES: dict[type, Callable] = {
    exp.Anonymous: _function,
    exp.Avg: lambda node: exp.Avg(this=_double(node.this)),
    exp.Bracket: lambda node: _call("try_element_at", node.this, *node.expressions),  # NULL past the end.
    exp.Chr: lambda node: exp.Literal.string(chr(node.expressions[0].to_py())),  # Spark's stops at 255.
    exp.Div: lambda node: _call("try_divide", _double(node.this), node.expression),
    exp.Filter: _filter,
    exp.RegexpFullMatch: lambda node: _call(
        "regexp_like", node.this, exp.Literal.string(rf"\A(?:{node.expression.name})\z")
    ),
    exp.RegexpReplace: _regexp_replace,
    exp.Star: _star,
    exp.Window: _window,
}
