"""Encoders, containers and music, through PyAV."""
