"""A folder for each kind of layer."""
