"""Name the event in a folder of photos, rank the photos, and pick the few that tell the story."""

import lazy_loader

__version__ = "0.1.0"

# Those of `__init__.pyi`, on first use, so that `albumtool --help` does not wait for numpy.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
