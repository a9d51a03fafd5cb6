"""Maths and hashes that give the same bits on every CPU. Whatever reaches a pixel is built from these."""
