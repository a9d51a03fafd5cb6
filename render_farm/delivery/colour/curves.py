from render_farm.exact.curves import *  # noqa: F403
from render_farm.exact.curves import PQ_PEAK_NITS as PQ_PEAK_NITS
