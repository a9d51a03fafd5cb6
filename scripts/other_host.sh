#!/bin/sh
# Checks a golden lock on a host that is built for the purpose under out/hosts/. It needs x86-64 Linux, and
# for all but arm64, micromamba.
# Usage: scripts/other_host.sh HOST [LOCK], where HOST is
#   mesa    the newest lavapipe from conda-forge
#   oldest  the oldest Python and libraries that pyproject.toml allows
#   newest  the newest of both
#   arm64   64-bit ARM under QEMU's user mode, with Debian's Python and lavapipe. It needs Debian and its qemu-user
# PYTHON names this project's interpreter, and PYTHON_VERSION another Python for oldest or newest.
set -eu
host=${1:?name a host: mesa, oldest, newest or arm64}
root=$(cd "$(dirname "$0")/.." && pwd)
lock=${2:-$root/tests/presets.lock}
prefix=${HOSTS:-$root/out/hosts}/$host
python=${PYTHON:-$root/.venv/bin/python}
oldest_python=$(sed -n 's/^requires-python = ">=\(.*\)"/\1/p' "$root/pyproject.toml")

create() {
    [ -d "$prefix/conda-meta" ] || micromamba create -qy -p "$prefix" --override-channels -c conda-forge "$@"
}

case $host in
mesa)
    create mesa-lavapipe
    export VK_ICD_FILENAMES="$prefix/share/vulkan/icd.d/lvp_icd.x86_64.json"
    # Its LLVM needs a newer C++ library than the system may have.
    export LD_PRELOAD="$prefix/lib/libstdc++.so.6"
    ;;
oldest | newest)
    if [ "$host" = oldest ]; then
        create uv "python=${PYTHON_VERSION:-$oldest_python}"
        set -- --resolution lowest-direct --only-binary :all: --no-binary render-farm # The oldest that have wheels.
    else
        create uv "python${PYTHON_VERSION:+=$PYTHON_VERSION}"
        set -- --resolution highest
    fi
    python=$prefix/bin/python
    "$prefix/bin/uv" pip install -q --python "$python" --upgrade "$@" -e "$root"
    ;;
arm64)
    # Debian's packages, fetched with an apt state of their own and only unpacked, so that it needs no root.
    if [ ! -x "$prefix/usr/bin/python3" ]; then
        mkdir -p "$prefix/apt/lists/partial" "$prefix/apt/archives/partial"
        : >"$prefix/apt/status"
        set -- -qq -o APT::Architecture=arm64 -o APT::Architectures=arm64 -o Debug::NoLocking=1 \
            -o Dir::State="$prefix/apt" -o Dir::State::status="$prefix/apt/status" -o Dir::Cache="$prefix/apt"
        apt-get "$@" update
        apt-get "$@" install -y --download-only --no-install-recommends python3 mesa-vulkan-drivers libvulkan1
        for package in "$prefix"/apt/archives/*.deb; do dpkg -x "$package" "$prefix"; done
        [ -e "$prefix/lib" ] || ln -s usr/lib "$prefix/lib"
    fi
    version=$(readlink "$prefix/usr/bin/python3")
    "$python" -m pip install -q --upgrade --no-compile --only-binary :all: --target "$prefix/wheels" \
        --python-version "${version#python}" --platform manylinux2014_aarch64 \
        $(printf -- '--platform manylinux_2_%s_aarch64 ' $(seq 17 36)) "$root"
    # Python takes this for its own executable, so that the processes that it starts are emulated too.
    python=$prefix/usr/bin/emulated-python
    cat >"$python" <<END
#!/bin/sh
export PYTHONHOME="$prefix/usr" PYTHONPATH="$prefix/wheels" VK_ICD_FILENAMES="$prefix/usr/share/vulkan/icd.d/lvp_icd.aarch64.json"
exec qemu-aarch64 -cpu neoverse-n1 -L "$prefix" -0 "$python" "$prefix/usr/bin/python3" "\$@"
END
    chmod +x "$python"
    ;;
*)
    echo "$host is not mesa, oldest, newest or arm64" >&2
    exit 2
    ;;
esac

"$python" -c 'import platform, numpy; print(platform.machine(), "Python", platform.python_version(), "NumPy", numpy.__version__)'
"$python" -m render_farm golden check "$lock"
[ "$host" = arm64 ] || "$python" -m render_farm doctor # Emulated, compiling every pass takes too long.
