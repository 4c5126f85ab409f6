"""Caricatures: a face pushed further along its difference from the average, without folding."""

from functools import cache

import numpy as np
from scipy import sparse

from analysis.arrays import Floats, Mask, Points, Triangles
from analysis.template import load_template

# The strongest caricature is this many times as far from the average as the face is.
STRONGEST = 3
# A triangle must keep this share of its area, seen along its normal on the face itself.
LEAST_AREA = 0.08
# In mm: lips and lids that touch may press together by less than can be seen.
PRESS = 0.05
RELAXATIONS = 40
SWEEPS = 6


def caricature(face: Points, average: Points, region: str = "all") -> Floats:
    """(STRONGEST + 1, vertices, 3) surfaces: the average, the face, then twice and thrice the difference.

    Surfaces in between are linear blends of neighbouring ones. For one region, the rest of
    every surface is the face's own. Where the skin would fold, or a lip or lid pass through its
    fellow, the push is evened out over that patch, so the rest is exaggerated in full.
    """
    whole = region == "all"
    weight = np.ones(len(face)) if whole else load_template().region_weight[region]
    push = (face - average) * weight[:, None]
    guard = _Guard(face, movable=weight > 0)
    frames = [average if whole else guard.step(face, -push), face]
    for _ in range(STRONGEST - 1):
        frames.append(guard.step(frames[-1], push))
    return np.stack(frames)


class _Guard:
    """Takes steps away from a face that never fold it."""

    def __init__(self, face: Points, movable: Mask) -> None:
        template = load_template()
        self._movable = movable
        self._triangles = template.triangles[movable[template.triangles].any(axis=1)]
        normals = np.cross(*_sides(face, self._triangles))
        self._facing = normals / np.maximum((normals**2).sum(axis=1, keepdims=True), 1e-300)
        self._contacts = template.contacts
        self._least_gap = np.minimum(self._gaps(face), 0) - PRESS

    def step(self, start: Points, push: Points) -> Points:
        push, patch, neighbours = push.copy(), np.zeros(len(start), dtype=bool), _neighbour_means()
        for _ in range(RELAXATIONS):
            folding = self._folding(start, push)
            if not folding.any():
                return start + push
            # A patch that moves as one cannot fold, and averaging tends toward that. The patch grows if need be.
            grown = neighbours @ (folding | (patch & (neighbours @ (neighbours @ folding) > 0))) > 0
            patch |= (grown | folding) & self._movable
            rows = neighbours[np.flatnonzero(patch)]
            for _ in range(SWEEPS):
                push[patch] = rows @ push
        for share in 0.7 ** np.arange(12):
            if not self._folding(start, share * push).any():
                return np.asarray(start + share * push)
        return start

    def _folding(self, start: Points, push: Points) -> Mask:
        """The vertices of all that folds anywhere on the way from `start` to `start + push`."""
        (one, two), (push_one, push_two) = _sides(start, self._triangles), _sides(push, self._triangles)
        # Along the way a triangle's area, seen along the face's normal, is a parabola: find its lowest point.
        constant, linear, square = (
            (normals * self._facing).sum(axis=1)
            for normals in (
                np.cross(one, two),
                np.cross(one, push_two) + np.cross(push_one, two),
                np.cross(push_one, push_two),
            )
        )
        at = np.clip(np.divide(-linear, 2 * square, out=np.ones_like(square), where=square > 0), 0, 1)
        least = constant + linear * at + square * at**2
        folding = np.zeros(len(start), dtype=bool)
        folding[self._triangles[least < np.minimum(LEAST_AREA, constant) - 1e-9]] = True
        folding[self._contacts[self._gaps(start + push) < self._least_gap]] = True
        return folding

    def _gaps(self, surface: Points) -> Floats:
        return np.asarray(surface[self._contacts[:, 0], 1] - surface[self._contacts[:, 1], 1])


def _sides(points: Points, triangles: Triangles) -> tuple[Points, Points]:
    corner = points[triangles[:, 0]]
    return points[triangles[:, 1]] - corner, points[triangles[:, 2]] - corner


@cache
def _neighbour_means() -> sparse.csr_array:
    """Averages each vertex with its neighbours. Lips and lids are also neighbours across their slit."""
    template = load_template()
    count, triangles = len(template.vertices), template.triangles
    edges = np.concatenate([triangles[:, [0, 1]], triangles[:, [1, 2]], triangles[:, [2, 0]]])
    links = sparse.coo_array((np.ones(len(edges)), (edges[:, 0], edges[:, 1])), shape=(count, count))
    upper, lower = template.contacts.T
    slits = sparse.coo_array((np.full(len(upper), 8.0), (upper, lower)), shape=(count, count))
    weights = (links + links.T + slits + slits.T + 2 * sparse.eye_array(count)).tocsr()
    return sparse.csr_array(sparse.diags_array(1 / weights.sum(axis=1)) @ weights)
