#!/bin/sh
# Everything to run on a new adapter: the canary, the golden lock, and the benchmarks at 3840x2160.
# Usage: scripts/adapter_check.sh [BENCHMARK OPTIONS AND SECTIONS]. PYTHON names the interpreter.
cd "$(dirname "$0")/.." || exit
python=${PYTHON:-.venv/bin/python}
status=0
"$python" -m render_farm doctor || status=1
"$python" -m render_farm golden check tests/presets.lock || status=1
"$python" -m scripts.bench --size 3840x2160 --no-baselines "$@" || status=1
exit $status
