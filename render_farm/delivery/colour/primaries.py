from render_farm.exact.primaries import *  # noqa: F403
