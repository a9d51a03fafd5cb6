"""Sound as 48 kHz stereo arrays: its sources, their mix, and its loudness. It knows no scene and no output format."""
