"""Meshes whose curvature and geodesics are known."""

import numpy as np
import trimesh
from scipy.spatial import Delaunay

from analysis.surface.mesh import mesh_of, topology_of


def checked(vertices, triangles):
    return mesh_of(np.asarray(vertices, float), topology_of(np.asarray(triangles, np.intp), len(vertices)))


def sphere(radius, subdivisions=4):
    ball = trimesh.creation.icosphere(subdivisions, radius)
    return checked(ball.vertices, ball.faces)


def sheet(place, half=20, step=1.0, seed=0):
    """An irregular mesh of `place(u, v)`, and each vertex's (u, v). Its outside is the side of u × v."""
    u, v = np.meshgrid(*[np.arange(-half, half + step / 2, step)] * 2)
    flat = np.c_[u.ravel(), v.ravel()]
    inner = np.abs(flat).max(axis=1) < half - step / 2
    flat[inner] += np.random.default_rng(seed).uniform(-0.3, 0.3, (inner.sum(), 2)) * step
    return checked(np.column_stack(place(*flat.T)), Delaunay(flat).simplices), flat


def cylinder(radius):
    return sheet(lambda u, v: (radius * np.sin(u / radius), v, radius * np.cos(u / radius)))


def saddle(radius, step=1.0):
    return sheet(lambda u, v: (u, v, (u**2 - v**2) / (2 * radius)), step=step)
