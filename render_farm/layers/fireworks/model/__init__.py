"""The `fireworks` layer of a TOML scene."""
