"""Joins a scene to the GPU: time in, frames and hashes out."""
