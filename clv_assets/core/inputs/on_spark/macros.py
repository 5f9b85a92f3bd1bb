"""Spark has none of the reader's macros, so each call of one is written out."""

import re

import sqlglot
from sqlglot import exp

from clv_assets.core.inputs.parts import macros


def inlined(text: str) -> str:
    found = (re.search(r"(?s)CREATE MACRO (\w+)\((.*?)\) AS\s(.*)", macro) for macro in macros())
    known = {it[1]: (it[2].split(", "), it[3]) for it in found if it}

    def expanded(tree: exp.Expr) -> exp.Expr:
        for call in reversed(list(tree.find_all(exp.Anonymous))):
            if call.name in known:
                parameters, body = known[call.name]
                given = dict(zip(parameters, call.expressions, strict=True))
                written = expanded(exp.paren(sqlglot.parse_one(body, read="duckdb")))
                for column in [it for it in written.find_all(exp.Column) if it.name in given]:
                    column.replace(exp.paren(given[column.name]))
                call.replace(written)
        return tree

    return expanded(sqlglot.parse_one(text, read="duckdb")).sql("duckdb", comments=False)
