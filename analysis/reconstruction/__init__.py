"""One neutral 3D face from several photographs of a person."""
