"""Certified cohomology of a shape from the distances between its samples."""

import lazy_loader

__version__ = "0.1.0"

# The public names are listed in __init__.pyi. They load on first use, so that importing stays instant.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
