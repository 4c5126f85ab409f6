"""The template face, and the landmarks, regions and shape modes defined on it."""

from analysis.template.mesh import Template, load_template

__all__ = ["Template", "load_template"]
