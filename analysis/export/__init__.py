"""An atlas, or a cohort without one, as a file: tables, landmarks and meshes."""

from analysis.export.formats import Content, Exported, export, export_face
from analysis.export.record import provenance

__all__ = ["Content", "Exported", "export", "export_face", "provenance"]
