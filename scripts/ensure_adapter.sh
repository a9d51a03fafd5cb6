#!/bin/sh
# Installs Mesa's software driver where wgpu finds no adapter, if that needs no password. Usage: ensure_adapter.sh PYTHON
set -eu
python=$1
has_adapter() { "$python" -c 'from render_farm.gpu.adapters import list_adapters; raise SystemExit(not list_adapters())'; }

has_adapter && exit 0
if command -v apt-get >/dev/null; then
    [ "$(id -u)" = 0 ] && as_root= || as_root="sudo -n"
    if $as_root true 2>/dev/null; then
        echo "No graphics adapter found: installing Mesa's software driver." >&2
        $as_root apt-get update -qq
        $as_root env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq mesa-vulkan-drivers
        has_adapter && exit 0
    fi
    command="sudo apt-get install mesa-vulkan-drivers"
elif command -v dnf >/dev/null; then
    command="sudo dnf install mesa-vulkan-drivers"
elif command -v pacman >/dev/null; then
    command="sudo pacman -S vulkan-swrast"
else
    command="your system's command that installs a Vulkan driver, such as Mesa's lavapipe"
fi
echo "No graphics adapter found. Run: $command" >&2
exit 3
