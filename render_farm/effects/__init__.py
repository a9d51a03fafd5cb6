"""Effects on a layer, a group or a scene. Each module but `effect.py` is one, named for its kind, with its shader."""
