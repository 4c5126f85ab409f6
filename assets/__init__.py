"""Style sheets and the viewer. A package, so that importlib.resources finds them."""
