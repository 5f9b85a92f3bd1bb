"""Finds our fields among the user's columns."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field

from clv_assets.core.errors import InputError, closest
from clv_assets.core.inputs.parts import Part, folded
from clv_assets.core.inputs.reading import Field
from clv_assets.core.settings.inputs import Source

CURRENCY_CODES = "usd|eur|gbp|cad|aud|nzd|chf|jpy|cny|inr|brl|mxn|sek|nok|dkk|pln|czk|zar|sgd"
UNIT = re.compile(rf"(?i)[ _]*(?:[(\[]|[ _](?:in )?)({CURRENCY_CODES}|utc|gmt|[$€£¥])[)\]]?$")


@dataclass
class Choice:
    fields: list[Field] = field(default_factory=list)
    columns: dict[str, str] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)


def choose(section: str, source: Source, fields: Sequence[Field], part: Part) -> Choice:
    """Mapped columns first, then for each field the best of its usual names that is still free."""
    mapped = {it.name: getattr(source, it.name, None) for it in fields}
    taken = {name: named(part, column, name, section) for name, column in mapped.items() if isinstance(column, str)}
    choice = Choice()
    for it in fields:
        if mapped[it.name] is None:
            found = [column for column in candidates(part, it) if column not in taken.values()]
            if found and f"{found[0]} (2)".casefold() in map(str.casefold, part.schema.names):
                raise InputError(
                    f'{part.file}: two columns are called "{found[0]}". '
                    f'Set {it.name} = "{found[0]}" or "{found[0]} (2)" under [{section}].'
                )
            if found:
                taken[it.name] = found[0]
            elif it.required:
                raise missing(part, it.name, section)
            if len(found) > 1:
                choice.notes.append(
                    f'"{found[0]}" was chosen as {it.name} over {listed(found[1:])}. Set {it.name} to change that.'
                )
        if it.name in taken:
            choice.fields.append(it)
            choice.columns[it.name] = taken[it.name]
    return choice


def candidates(part: Part, it: Field) -> list[str]:
    """The columns with one of the field's usual names, best first. A unit, as in "Total (EUR)", may follow."""
    # A field's own name is the best, unless the list ranks it.
    usual = [folded(name) for name in (*([] if it.name in it.usual_names else [it.name]), *it.usual_names)]
    ranks = {}
    for column in part.schema.names:
        forms = [folded(column), folded(UNIT.sub("", column))]
        if rank := next(((usual.index(form), at) for at, form in enumerate(forms) if form in usual), None):
            ranks[column] = rank
    return sorted(ranks, key=ranks.__getitem__)


def named(part: Part, column: str, setting: str, section: str) -> str:
    if found := part.find(column):
        return found
    raise InputError(
        f'{part.file}: there is no column "{column}", which {setting} under [{section}] names. '
        f"The nearest are {listed(closest(column, part.schema.names))}."
    )


def missing(part: Part, name: str, section: str, otherwise: str = "") -> InputError:
    return InputError(
        f"{part.file}: no column has a usual name for {name}. Its columns are {listed(part.schema.names, 30)}.\n"
        f'Set {name} = "..." under [{section}] in a project file{otherwise}. `clv init` writes one.'
    )


def listed(names: Sequence[str], most: int = 5) -> str:
    more = f" and {len(names) - most:,} more" if len(names) > most else ""
    return ", ".join(f'"{name[:60]}"' for name in names[:most]) + more
