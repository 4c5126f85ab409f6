"""The template face, and the landmarks, regions and shape modes defined on it."""
