"""The fault that users can mend themselves."""

from collections.abc import Iterable
from difflib import get_close_matches


class InputError(ValueError):
    """Something is wrong with the input, the settings or the output folder.

    The message says what, where and what to do. The command line prints it alone and exits with 2.
    """


def closest(name: str, known: Iterable[str], count: int = 3) -> list[str]:
    """The known names most like a mistyped one."""
    by_folded = {candidate.casefold(): candidate for candidate in known}
    return [by_folded[match] for match in get_close_matches(name.casefold(), by_folded, n=count, cutoff=0)]
