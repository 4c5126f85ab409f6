"""From a raw 3D scan to landmarks, the registered template and a verdict."""
