"""Where the faces are, by BlazeFace (Bazarevsky et al. 2019)."""

import math
from dataclasses import dataclass

import numpy as np
from PIL import Image
from scipy.special import expit

from analysis.networks.runner import Crop, cut, run
from analysis.networks.weights import DETECTOR

_SIZE = 128
_MARGIN = 1.5
"""The landmark network was trained on squares this much wider than the face."""

_ANCHORS = np.concatenate(
    [
        np.repeat((np.indices((cells, cells))[::-1].reshape(2, -1).T + 0.5) / cells, boxes, axis=0)
        for cells, boxes in ((16, 2), (8, 6))
    ]
)


@dataclass(frozen=True)
class Detection:
    """A place that looks like a face."""

    crop: Crop
    """The square to give to the landmark network, with the eyes level."""
    probability: float


def detect_faces(picture: Image.Image, within: Crop | None = None, least: float = 0.5) -> list[Detection]:
    """Faces in an RGB picture, or in one square of it, likeliest first.

    It sees faces that are at least a sixth of the square wide and tilted by less than about 45°.
    """
    window = within or Crop(picture.width / 2, picture.height / 2, max(picture.size))
    boxes, logits = run(DETECTOR, np.asarray(cut(picture, window, _SIZE)) / 127.5 - 1)
    probability = expit(logits[:, 0])
    left = np.flatnonzero(probability >= least)
    pairs = boxes.reshape(-1, 8, 2) / _SIZE
    widths = pairs[:, 1].max(1)
    centre_and_eyes = pairs[:, [0, 2, 3]] + _ANCHORS[:, None]
    found = []
    while len(left):
        best = left[probability[left].argmax()]
        apart = np.linalg.norm(centre_and_eyes[left, 0] - centre_and_eyes[best, 0], axis=1)
        same = apart <= 0.4 * abs(widths[best])
        weights = probability[left[same]] / probability[left[same]].sum()
        centre, right, other = window.to_picture(np.tensordot(weights, centre_and_eyes[left[same]], 1))
        side = _MARGIN * window.side * float(weights @ widths[left[same]])
        angle = math.atan2(other[1] - right[1], other[0] - right[0])
        if side > 0:
            found.append(Detection(Crop(centre[0], centre[1], side, angle), float(probability[best])))
        left = left[~same]
    return found
