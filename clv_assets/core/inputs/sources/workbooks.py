"""Excel and OpenDocument workbooks: a part for each visible sheet."""

import zipfile
from dataclasses import replace
from itertools import chain, islice
from pathlib import Path
from typing import NamedTuple

from clv_assets.core.errors import InputError
from clv_assets.core.inputs.parts import Part, check_width
from clv_assets.core.inputs.sources.cells import cell_text, header_position, spooled
from clv_assets.core.inputs.sources.columnar import parquet_part

# A sheet is held in memory whole. A full one of a million rows and 20 columns is about 900 MB unpacked.
MAX_UNPACKED_BYTES = 2_000_000_000


class _Sheet(NamedTuple):
    name: str
    stored: Path
    first_row: int


# Unpacking is most of the time that reading takes, and a look at the header costs as much as reading it all.
_unpacked: dict[tuple[object, ...], list[_Sheet]] = {}


def sheet_parts(path: Path, file: str, sheets: list[str]) -> list[Part]:
    """A workbook is unpacked once, for as long as it is unchanged and the scratch folder lasts."""
    stat = path.stat()
    key = (path, stat.st_size, stat.st_mtime_ns, stat.st_ino, *sheets)
    if key not in _unpacked or not all(sheet.stored.exists() for sheet in _unpacked[key]):
        _unpacked[key] = _unpack(path, file, sheets)
    return [
        replace(parquet_part(sheet.stored, f"{file} [{sheet.name}]", first_row=sheet.first_row), is_sheet=True)
        for sheet in _unpacked[key]
    ]


def _unpack(path: Path, file: str, sheets: list[str]) -> list[_Sheet]:
    from python_calamine import CalamineError, CalamineWorkbook, SheetVisibleEnum

    unpacked = []
    try:
        _check_size(path, file)
        with CalamineWorkbook.from_path(path) as workbook:
            visible = [sheet.name for sheet in workbook.sheets_metadata if sheet.visible == SheetVisibleEnum.Visible]
            for name in sheets or visible:
                if name not in workbook.sheet_names:
                    raise InputError(f'{file}: no sheet is called "{name}". It has {", ".join(workbook.sheet_names)}.')
                sheet = workbook.get_sheet_by_name(name, load_merged_cells=False)
                if not sheet.height:
                    continue
                check_width(file, sheet.width)
                rows = sheet.iter_rows()
                top = [list(map(cell_text, row)) for row in islice(rows, 500)]
                at = header_position(top)
                unpacked.append(_Sheet(name, spooled(top[at], chain(top[at + 1 :], rows)), at + 2))
    except (CalamineError, zipfile.BadZipFile) as error:
        raise InputError(f"{file}: the workbook cannot be opened ({error}). Save it again, or as CSV.") from None
    return unpacked


def _check_size(path: Path, file: str) -> None:
    size = path.stat().st_size
    if zipfile.is_zipfile(path):
        with zipfile.ZipFile(path) as archive:
            size = sum(member.file_size for member in archive.infolist())
    if size > MAX_UNPACKED_BYTES:
        raise InputError(f"{file}: it unpacks to {size / 1e9:.1f} GB, and the limit is 2 GB. Save it as CSV.")
