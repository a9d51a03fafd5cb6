"""The default look: clean, graphic bursts of glowing dots and streaks.

Each shell becomes a table of particles, whose places and light are closed forms of their ages. Lengths are in screen
heights, with y down and x running from 0 to the aspect ratio.
"""
