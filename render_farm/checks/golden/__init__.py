"""Golden frames: a lock file of exact hashes, and what to say when they stop holding."""
