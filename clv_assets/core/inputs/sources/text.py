"""Text files, gzipped or not."""

import gzip
import io
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from clv_assets.core.errors import InputError

MAX_LINE_BYTES = 1 << 20
ENCODINGS = ["utf_8", "utf_16", "cp1252"]


@contextmanager
def open_bytes(path: Path, file: str) -> Iterator[io.BufferedIOBase]:
    try:
        with gzip.open(path) if path.suffix.lower() == ".gz" else path.open("rb") as stream:
            yield stream
    except UnicodeError:
        raise _not_text(file) from None
    except (OSError, EOFError, zlib.error) as error:
        raise InputError(f"{file}: it cannot be read ({error}). Check the file, or export it again.") from None


@contextmanager
def open_lines(path: Path, file: str, encoding: str) -> Iterator[Iterator[str]]:
    """The file's lines with their endings, of a length that is safe to hold."""

    def lines(text: io.TextIOWrapper) -> Iterator[str]:
        for number, line in enumerate(iter(lambda: text.readline(MAX_LINE_BYTES), ""), 1):
            if len(line) == MAX_LINE_BYTES:
                raise InputError(f"{file}: line {number:,} is over the limit of 1 MB. Export one row a line.")
            yield line.removeprefix("\ufeff")

    with open_bytes(path, file) as stream:
        yield lines(io.TextIOWrapper(stream, encoding, newline=""))  # type: ignore[arg-type]


def encoding_of(path: Path, file: str) -> str:
    with open_bytes(path, file) as stream:
        # ASCII reads the same in any of them, so the sample starts where the text stops being ASCII.
        blocks = iter(lambda: stream.read(MAX_LINE_BYTES), b"")
        if not (sample := next((block for block in blocks if not block.isascii()), None)):
            return "utf_8"
        sample += stream.readline(MAX_LINE_BYTES)
    from charset_normalizer import from_bytes

    whole_characters = sample + b"\0" * (len(sample) % 2)
    matches = from_bytes(whole_characters, cp_isolation=ENCODINGS, threshold=100, preemptive_behaviour=False)
    if not matches:
        raise _not_text(file)
    # Its ranking is made for prose. UTF-8 is also valid Windows-1252, and almost never the other way round.
    return min((name for match in matches for name in match.could_be_from_charset), key=ENCODINGS.index)


def _not_text(file: str) -> InputError:
    return InputError(
        f"{file}: it is not all text in UTF-8, UTF-16 or Windows-1252. Save it as CSV in UTF-8, or set `encoding`."
    )
