"""The night look: shells at real scale in 3D, with smoke, haze, a sky, a shore and water.

The host works out each star's path once, when its shell comes into the sky. The device makes the sparks and the smoke.
Places are in metres, as in `drawing/night.py`.
"""
