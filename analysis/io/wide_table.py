"""Tables with one subject a row, MorphoJ's text among them."""

import re
from collections.abc import Sequence
from itertools import groupby

import numpy as np

from analysis.arrays import Shapes
from analysis.errors import InputError
from analysis.io import headers
from analysis.io.headers import AxisGroup, find_columns
from analysis.io.layout import possible_layouts, settle_layout
from analysis.io.limits import check_counts
from analysis.io.reading import Block, Reading, numbered
from analysis.io.table import Cells, Table, as_text, distinct_titles, load_cells
from analysis.io.text import is_number, stem_of

_MORPHOJ_TITLE = re.compile(r"(raw|proc)coord\d+", re.IGNORECASE)
_COUNTED_TITLE = re.compile(r"(|[xvc]|var|col|column|(?:raw|proc)?coord(?:inate)?)[ _.]?\d+", re.IGNORECASE)


def read_named_wide(table: Table, groups: Sequence[AxisGroup]) -> Reading:
    check_counts(table.source, 1, len(groups))
    numeric = [column for group in groups for column in group.columns]
    cells = load_cells(table, numeric)
    names = headers.plain_numbers([group.name for group in groups])
    if not all(names) or len(set(names)) < len(names):
        names = numbered(len(groups))
    return _reading(table, cells, numeric, names, cells.numbers.reshape(len(cells.rows), len(groups), -1))


def counted_columns(header: Sequence[str]) -> list[int]:
    """The longest run of titles like X1, X2, ... or RawCoord1, ..., which name no axis."""
    prefixes = [match[1].lower() if (match := _COUNTED_TITLE.fullmatch(title)) else None for title in header]
    runs = [
        list(run) for prefix, run in groupby(range(len(header)), prefixes.__getitem__) if prefix is not None
    ]
    return max(runs, key=len, default=[])


def read_unnamed_wide(table: Table, numeric: Sequence[int]) -> Reading:
    check_counts(table.source, 1, len(numeric) // 3)
    cells = load_cells(table, numeric)
    from_morphoj = _MORPHOJ_TITLE.fullmatch(table.header[numeric[0]])
    layouts = possible_layouts(len(numeric), (True,) if from_morphoj else (True, False))
    layout = settle_layout(cells.numbers, layouts)
    if layout is None:
        cause = (
            "neither their titles nor their values show which are x, y and z"
            if layouts
            else "that many make neither 2D nor 3D points"
        )
        raise InputError(
            f"{table.source}: there are {len(numeric)} columns of coordinates, and {cause}. Give "
            "them titles in "
            "the first row, such as x1, y1, z1, x2, y2, z2."
        )
    points = np.ascontiguousarray(layout.shapes(cells.numbers))
    return _reading(table, cells, numeric, numbered(points.shape[1]), points)


def _id_column(table: Table, cells: Cells, first_coordinate: int) -> int | None:
    """A column titled as an id, or else the first before the coordinates that is more than a row count."""
    present = [column for column, text in cells.text.items() if text.count()]
    patterns = (*headers.ID_TITLES, *headers.LABEL_TITLES, *headers.FILE_TITLES)
    if titled := find_columns(table.header, present, patterns):
        return titled[0]
    described = find_columns(
        table.header, present, (*headers.REPEAT_TITLES, "sex|gender|age|group|diagnosis|units?")
    )
    leading = [column for column in present if column < first_coordinate and column not in described]
    count = len(cells.rows)
    telling = [column for column in leading if 2 * cells.text[column].n_unique() > count]
    for column in telling:
        values = as_text(cells.text[column])
        counts_rows = values in (numbered(count), ("0", *numbered(count - 1)))
        if not counts_rows and not all(is_number(value) and not value.isdigit() for value in values):
            return column
    return 0 if 0 in leading and (0 in telling or not table.header[0]) else None


def _reading(
    table: Table, cells: Cells, numeric: Sequence[int], names: tuple[str, ...], points: Shapes
) -> Reading:
    source = table.source
    check_counts(source, len(points), len(names))
    subject = _id_column(table, cells, min(numeric))
    titles = distinct_titles(table)
    text = {column: as_text(values) for column, values in cells.text.items()}

    count = len(points)
    while count and np.isnan(points[count - 1]).all() and _is_note([v[count - 1] for v in text.values()]):
        count -= 1
    if not count:
        raise InputError(f"{source}: every coordinate is empty, so the table holds no landmarks.")
    ids = numbered(count) if count > 1 else (stem_of(source),)
    if subject is not None:
        ids = text.pop(subject)[:count]
        if "" in ids:
            raise InputError(f"{source}, row {cells.rows[ids.index('')]}: the subject's id is empty.")
    block = Block(
        source,
        ids,
        names,
        points[:count],
        {titles[column]: values[:count] for column, values in text.items() if table.header[column] or column},
        headers.stated_units(table.header, numeric, source),
        "content" if subject is not None else "position" if count > 1 else "file name",
    )
    notes = (
        f"{source}, row {row}: this was read as a note, not a subject." for row in cells.rows[count:][:3]
    )
    return Reading((block,), warnings=tuple(notes))


def _is_note(cells: Sequence[str]) -> bool:
    filled = [cell for cell in cells if cell]
    return len(filled) <= 1 and all(" " in cell or ":" in cell or cell.lower() == "total" for cell in filled)
