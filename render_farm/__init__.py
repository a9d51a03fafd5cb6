"""render-farm: HDR video with the same bits on every GPU and CPU. docs/python.md describes this API."""

import lazy_loader

from render_farm.core.version import VERSION

__version__ = VERSION

# The names in `__init__.pyi` are imported on first use, so that the command line starts without NumPy or wgpu.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
