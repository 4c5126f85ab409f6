"""Möller's interval test for triangles that cut each other, sharing no code with the caricature's own."""

import numpy as np
from scipy.spatial import KDTree


def crossings(points, triangles):
    """(pairs, 2) triangles that cut each other and share no corner, and the length of each cut."""
    corners = points[triangles]
    centres = corners.mean(axis=1)
    radii = np.linalg.norm(corners - centres[:, None], axis=2).max(axis=1)
    near = KDTree(centres).query_ball_point(centres, 2 * radii, return_sorted=False)
    one, two = np.repeat(np.arange(len(near)), list(map(len, near))), np.concatenate(near)
    keep = radii[one] + 1e-12 * (one > two) > radii[two]
    one, two = one[keep], two[keep]
    for low, high in zip(corners.min(axis=1).T, corners.max(axis=1).T, strict=True):
        keep = (low[one] <= high[two]) & (low[two] <= high[one])
        one, two = one[keep], two[keep]
    keep = ~(triangles[one][:, :, None] == triangles[two][:, None]).any(axis=(1, 2))
    one, two = one[keep], two[keep]
    normals = np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0])
    line = np.cross(normals[one], normals[two])
    line /= np.maximum(np.linalg.norm(line, axis=1, keepdims=True), 1e-300)

    def interval(own, other):
        height = np.einsum("pcd,pd->pc", corners[own] - corners[other, :1], normals[other])
        along = np.einsum("pcd,pd->pc", corners[own], line)
        next_height, next_along = np.roll(height, 1, axis=1), np.roll(along, 1, axis=1)
        cuts = height * next_height < 0
        at = along + (next_along - along) * height / np.where(cuts, height - next_height, 1)
        return np.where(cuts, at, np.inf).min(axis=1), np.where(cuts, at, -np.inf).max(axis=1)

    (start, end), (other_start, other_end) = interval(one, two), interval(two, one)
    length = np.minimum(end, other_end) - np.maximum(start, other_start)
    return np.sort(np.stack([one, two], axis=1)[length > 1e-9], axis=1), length[length > 1e-9]
