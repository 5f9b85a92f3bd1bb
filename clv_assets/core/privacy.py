"""Keep users' text harmless and their customers' addresses private, where we show them."""

import re

# It starts only where a word does, or a long text without an address would take quadratic time.
_EMAIL = re.compile(r"(?<![^\s@\"<>,;:(\[])([^\s@\"<>,;:(\[])[^\s@\"<>,;:(\[]*@(?=[^\s@]+\.\w)")


def mask_emails(text: str) -> str:
    return _EMAIL.sub(r"\1***@", text)


def markdown_text(text: str) -> str:
    """One line that Markdown shows as written."""
    return re.sub(r"([!-/:-@\[-`{-~])", r"\\\1", " ".join(text.split()))
