#!/bin/sh
# Builds the wheel, installs it in a clean environment, and uses it from outside the checkout. Usage: wheel_check.sh PYTHON
set -eu
checkout=$(cd "$(dirname "$0")/.." && pwd)
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"
"$1" -m venv env
env/bin/python -m pip wheel --quiet --no-deps "$checkout"
env/bin/python -m pip install --quiet ./*.whl
for preset in launch balloons fire; do
    env/bin/render-farm render $preset --size 320x180 --duration 0.5 -o $preset.mp4
    env/bin/render-farm verify $preset.mp4 >/dev/null
done
env/bin/render-farm golden check "$checkout/tests/presets.lock"
# The example plug-in, recorded on one software adapter and checked on the other.
cp -r "$checkout/examples/plugin" plugin
env/bin/python -m pip install --quiet ./plugin
env/bin/render-farm check --strict plugin/scene.toml
env/bin/render-farm golden record plugin.lock plugin/scene.toml --adapter vulkan
env/bin/render-farm golden check plugin.lock --adapter opengl
