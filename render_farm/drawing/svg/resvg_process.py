"""Runs as a script: draws the SVG on standard input, and writes a PNG to standard output.

A file can make resvg run for hours, or ask for any amount of memory, so it gets a process of its own with limits.
The arguments are the folder that holds `resvg_py`, the seconds of CPU time, the bytes of memory, and font files.
"""

import contextlib
import os
import sys

if __name__ == "__main__":
    folder, seconds, most_bytes, *font_files = sys.argv[1:]
    if sys.platform != "win32":
        import resource

        for limit, most in (resource.RLIMIT_CORE, 0), (resource.RLIMIT_CPU, seconds), (resource.RLIMIT_AS, most_bytes):
            with contextlib.suppress(ValueError):  # It is lower already.
                resource.setrlimit(limit, (int(most), int(most)))
    sys.path.append(folder)
    import resvg_py

    markup = sys.stdin.buffer.read().decode()
    try:
        png = resvg_py.svg_to_bytes(
            markup, dpi=96, skip_system_fonts=True, font_files=font_files, resources_dir=os.devnull, languages=["en"]
        )
    except ValueError as error:
        sys.exit(str(error))
    sys.stdout.buffer.write(png)
