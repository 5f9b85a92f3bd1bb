"""Decides from a whole column whether day or month comes first, and whether the decimal mark is a point or a comma."""

from dataclasses import dataclass

import duckdb

from clv_assets.core.errors import InputError
from clv_assets.core.inputs.reading import SQL

# A few values that contradict the rest are bad rows. More mean that two spellings are mixed.
CONTRADICTING_SHARE = 0.01


@dataclass(frozen=True)
class Question:
    """A choice between two spellings."""

    answers: tuple[str, str]
    noun: str
    between: str
    remedy: str
    evidence_sql: str
    shape_sql: str  # Values of one shape give the same evidence, and a column has few shapes.


DATES = Question(
    ("day", "month"),
    "date",
    "day-first or month-first",
    'Set date_format = "%d/%m/%Y" or "%m/%d/%Y" under [{section}], or pass --date-format.',
    "date_evidence.sql",
    r"CASE WHEN iso_day({0}) IS NOT NULL THEN {0}[:4] || '-01-01' "
    r"WHEN regexp_matches({0}, '^\d{{5}}') THEN regexp_replace({0}, '\d', '1', 'g') ELSE without_time({0}) END",
)
NUMBERS = Question(
    (".", ","),
    "number",
    "written with a decimal point or a decimal comma",
    'Set decimal_mark = "." or "," under [{section}].',
    "number_evidence.sql",
    "translate({0}, '23456789', '11111111')",
)


@dataclass(frozen=True)
class Evidence:
    question: Question
    first_only: int
    second_only: int
    first_example: str | None
    second_example: str | None
    either_example: str | None
    sample: str | None
    year_may_be_first: bool
    signs: list[str] | None

    @property
    def answer(self) -> str | None:
        if self.first_only == self.second_only:
            return None
        return self.question.answers[self.second_only > self.first_only]

    @property
    def is_mixed(self) -> bool:
        counts = self.first_only, self.second_only
        return min(counts) > max(CONTRADICTING_SHARE * sum(counts), min(1, max(counts) // 10))


def gather(connection: duckdb.DuckDBPyConnection, question: Question, text: str) -> Evidence:
    """The evidence in one column of `raw`."""
    cells = f"""
        SELECT {question.shape_sql.format(f"({text})")} AS cell, count(*) AS rows, min(row_number) AS first_row,
            'row ' || min(row_number) || ': ' || arg_min({text}, row_number) AS example
        FROM raw WHERE broken IS NULL GROUP BY 1"""
    connection.execute(f"CREATE OR REPLACE TEMP TABLE cells AS {cells}")
    return Evidence(question, *connection.execute((SQL / question.evidence_sql).read_text()).fetchall()[0])


def decide(evidence: Evidence, others: list[Evidence], file: str, column: str, section: str) -> str:
    """A column that does not settle the question follows the input's other columns and files, if they agree."""
    question = evidence.question
    remedy = question.remedy.format(section=section)
    if evidence.year_may_be_first:
        raise InputError(
            f'{file}: the dates in "{column}" could have the year first or last ({evidence.sample}).\n'
            + remedy.replace('"%d/%m/%Y" or "%m/%d/%Y"', '"%y/%m/%d", "%d/%m/%y" or "%m/%d/%y"')
        )
    if evidence.is_mixed:
        raise InputError(
            f'{file}: "{column}" mixes two spellings, {question.between} '
            f"({evidence.first_example}; {evidence.second_example}).\nExport it again in one spelling."
        )
    if evidence.answer or not evidence.either_example:
        return evidence.answer or question.answers[0]
    if len(answers := {other.answer for other in others if other.question is question and other.answer}) == 1:
        return answers.pop()
    raise InputError(
        f'{file}: every {question.noun} in "{column}" could be {question.between} '
        f"({evidence.either_example}).\n{remedy}"
    )
