"""Join neighbouring blocks that list the same landmarks."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import chain

import numpy as np

from analysis.io.reading import Block


def merge_blocks(blocks: Iterable[Block], source: str | None = None) -> list[Block]:
    """Input order is kept. `source` names a block that is joined from several files."""
    runs: list[list[Block]] = []
    for block in blocks:
        if runs and _match(runs[-1][0], block):
            runs[-1].append(block)
        else:
            runs.append([block])
    return [run[0] if len(run) == 1 else _joined(run, source) for run in runs]


def _match(first: Block, other: Block) -> bool:
    alike = first.points.shape[1:] == other.points.shape[1:] and first.units == other.units
    return alike and (first.names == other.names or set(first.names) == set(other.names))


def _joined(run: Sequence[Block], source: str | None) -> Block:
    first = run[0]

    def in_first_order(block: Block) -> list[int] | slice:
        if block.names == first.names:
            return slice(None)
        place = {name: at for at, name in enumerate(block.names)}
        return [place[name] for name in first.names]

    titles = dict.fromkeys(title for block in run for title in block.columns)
    return replace(
        first,
        source=source if source and any(block.source != first.source for block in run) else first.source,
        ids=tuple(chain.from_iterable(block.ids for block in run)),
        points=np.concatenate([block.points[:, in_first_order(block)] for block in run]),
        columns={
            title: tuple(
                chain.from_iterable(block.columns.get(title, ("",) * len(block.ids)) for block in run)
            )
            for title in titles
        },
    )
