"""Finding every face in a picture, however it is tilted or small."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np
from PIL import Image

from analysis.networks.detector import Detection, detect_faces
from analysis.networks.face_points import FacePoints, face_points
from analysis.networks.runner import Crop

CERTAIN = 10.0
"""The landmark network's score on a face that it sees well."""
LEAST_SCORE = 4.0
"""It gives 2 or less to other things, and to a face in full profile."""

_ZOOMS = (1.0, 0.42, 0.17)
"""Windows as shares of the longer side. The detector sees faces down to about an eighth of its window."""
_SMALLEST_WINDOW = 160
_QUARTER_TURNS = (math.pi / 2, -math.pi / 2, math.pi)
_EIGHTH_TURNS = tuple(math.pi / 4 * odd for odd in (1, -1, 3, -3))
_BYSTANDER = 0.25
"""A face less than this share as wide as the largest is in the background, and is not offered."""
_LIKELY = 0.75
"""The detector is this sure of a face in profile, and seldom of anything else."""


def search(picture: Image.Image) -> list[FacePoints]:
    """The faces, largest first. With none, perhaps one that scores below LEAST_SCORE: turned or hidden."""
    faces: list[FacePoints] = []
    doubtful: list[tuple[float, FacePoints]] = []
    longest = max(picture.size)
    for zoom in _ZOOMS:
        side = zoom * longest
        largest = max((face.crop().side for face in faces), default=0)
        if zoom < 1 and (side < _SMALLEST_WINDOW or side < 1.5 * _BYSTANDER * largest):
            break
        # The detector's reach falls with size: below the middle zoom, only upright faces are worth the time.
        for angles in ((0.0,), _QUARTER_TURNS, _EIGHTH_TURNS)[: {1.0: 3, _ZOOMS[1]: 2}.get(zoom, 1)]:
            for detection in _detections(picture, side, angles):
                if any(_same(detection.crop, face.crop()) and face.score >= CERTAIN for face in faces):
                    continue
                found = _best_way_up(picture, detection.crop)
                if found.score >= LEAST_SCORE:
                    faces = _distinct([*faces, found])
                elif detection.probability >= _LIKELY and zoom == 1:
                    doubtful.append((detection.probability, found))
            if any(face.score >= CERTAIN for face in faces):
                break
    if not faces:
        return [max(doubtful, key=lambda each: each[0])[1]] if doubtful else []
    if any(face.score >= CERTAIN for face in faces):
        faces = [face for face in faces if face.score >= CERTAIN]
    faces.sort(key=lambda face: -face.crop().side)
    return [face for face in faces if face.crop().side >= _BYSTANDER * faces[0].crop().side]


def _detections(picture: Image.Image, side: float, angles: Sequence[float]) -> Iterator[Detection]:
    # One shrunken copy serves all the windows.
    factor = max(1, int(side / 160))
    small = picture.reduce(factor)
    across, down = (
        np.linspace(side / 2, length - side / 2, 1 + math.ceil((length - side) / (0.6 * side)))
        if length > side
        else [length / 2]
        for length in picture.size
    )
    for window in (
        Crop(x / factor, y / factor, side / factor, a) for a in angles for y in down for x in across
    ):
        for detection in detect_faces(small, window):
            crop = detection.crop
            yield replace(
                detection, crop=Crop(crop.x * factor, crop.y * factor, crop.side * factor, crop.angle)
            )


def _best_way_up(picture: Image.Image, crop: Crop) -> FacePoints:
    """The detector often takes an upturned face for an upright one, and the network then half agrees."""
    turns = [face_points(picture, replace(crop, angle=crop.angle + a), 1) for a in (0, *_QUARTER_TURNS)]
    best = max(turns, key=lambda each: each.score)
    return face_points(picture, best.crop()) if best.score > 0 else turns[0]


def _same(one: Crop, other: Crop) -> bool:
    return math.hypot(one.x - other.x, one.y - other.y) < 0.25 * max(one.side, other.side)


def _distinct(faces: list[FacePoints]) -> list[FacePoints]:
    kept: list[FacePoints] = []
    for face in sorted(faces, key=lambda each: -each.score):
        if not any(_same(face.crop(), other.crop()) for other in kept):
            kept.append(face)
    return kept
