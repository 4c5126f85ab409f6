"""The template, schemes, signs and norms. A package, so that importlib.resources finds them."""
