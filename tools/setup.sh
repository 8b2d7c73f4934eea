# shellcheck shell=bash
# Sourced by the other scripts: installs what the machine lacks, and builds into build/.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
build_folder=$root/build
test_venv=$build_folder/venv
cores=$(nproc)
# Paths in the cache are then relative, so the tests that build a copy of the tree compile nothing.
export CCACHE_BASEDIR=${CCACHE_BASEDIR:-$root}

runtime_packages=(
    cmake ninja-build
    libboost-dev libfmt-dev nlohmann-json3-dev libhwy-dev libxxhash-dev opencl-clhpp-headers
)
build_packages=(
    "${runtime_packages[@]}" g++ pkg-config
    libhdf5-dev libboost-program-options-dev ocl-icd-opencl-dev
    zlib1g-dev libexpat1-dev libnetcdf-dev libtomlplusplus-dev
    libzip-dev zipcmp zipmerge ziptool # libzip's CMake files refuse to load without its tools.
)
test_packages=(
    libgtest-dev libgmock-dev pocl-opencl-icd oclgrind
    python3 python3-dev python3-venv
    ccache git file dpkg-dev ffmpeg gfortran
    glslang-tools libvulkan-dev mesa-vulkan-drivers
    libegl-dev libopengl-dev libegl-mesa0 libgl1-mesa-dri
)

say() {
    printf '== %s\n' "$*" >&2
}

die() {
    printf '%s: %s\n' "$0" "$*" >&2
    exit 1
}

# Prints the comment at the top of the running script.
show_usage() {
    sed -n '2,/^[^#]/s/^# \{0,1\}//p' "$0"
}

is_installed() {
    dpkg-query --show --showformat='${db:Status-Status}\n' "$1" 2>/dev/null | grep -qx installed
}

# install_missing PACKAGE...
install_missing() {
    if ! command -v dpkg-query >/dev/null || ! command -v apt-get >/dev/null; then
        say "There is no apt here. Going on as if the equivalents of these were installed: $*"
        return
    fi
    local package missing=()
    for package in "$@"; do
        is_installed "$package" || missing+=("$package")
    done
    ((${#missing[@]} > 0)) || return 0

    local apt=(env DEBIAN_FRONTEND=noninteractive apt-get -qq -o DPkg::Lock::Timeout=300)
    if ((EUID != 0)); then
        command -v sudo >/dev/null ||
            die "packages are missing and there is no sudo; as root, run: apt-get install ${missing[*]}"
        apt=(sudo "${apt[@]}")
    fi
    say "Installing with apt: ${missing[*]}"
    # One broken third-party source fails the update, and the packages may still be had.
    "${apt[@]}" update >&2 || say "apt could not refresh every source; trying with what it has"
    "${apt[@]}" install --yes --no-install-recommends "${missing[@]}" >&2 ||
        die "apt could not install: ${missing[*]}"
}

# install_venv FOLDER REQUIREMENTS
install_venv() {
    local venv=$1 requirements=$2
    ! cmp --silent "$requirements" "$venv/installed" || return 0
    say "Installing with pip into $venv: what $requirements lists"
    # The system's interpreter is the one whose headers apt installed.
    local python=/usr/bin/python3
    [[ -x $python ]] || python=python3
    [[ -x $venv/bin/python ]] || "$python" -m venv "$venv"
    "$venv/bin/python" -m pip install --quiet --disable-pip-version-check --no-compile \
        --requirement "$requirements" >&2
    cp "$requirements" "$venv/installed"
}

install_test_venv() {
    install_venv "$test_venv" "$root/tests/requirements.txt"
}

# Puts NVIDIA's compiler from PyPI in build/cuda, unless the machine has one. It needs no card.
install_nvcc() {
    local toolkit=$build_folder/cuda
    if command -v nvcc >/dev/null || [[ -x /usr/local/cuda/bin/nvcc || -x $toolkit/bin/nvcc ]]; then
        return
    fi
    install_missing python3 python3-venv
    install_test_venv
    say "Installing with pip into $toolkit: nvcc"
    "$test_venv/bin/python" -m pip install --quiet --disable-pip-version-check --target "$toolkit-wheels" \
        nvidia-{cuda-nvcc,cuda-crt,nvvm}==13.0.88 nvidia-cuda-runtime==13.0.96 nvidia-cuda-cccl==13.0.85 >&2
    ln -sfn "$toolkit-wheels/nvidia/cu13" "$toolkit"
    # nvcc and CMake look for the names that a whole toolkit has.
    ln -sfn lib "$toolkit/lib64"
    ln -sfn libcudart.so.13 "$toolkit/lib/libcudart.so"
}

is_configured() {
    [[ -f $build_folder/build.ninja || -f $build_folder/Makefile ]]
}

# configure [CMAKE_OPTION...]; a folder that is already configured keeps its other choices.
configure() {
    local options=()
    if [[ ! -f $build_folder/CMakeCache.txt ]]; then
        options+=(-G Ninja)
        if command -v ccache >/dev/null; then
            options+=(-DCMAKE_CXX_COMPILER_LAUNCHER=ccache)
        fi
    fi
    cmake -S "$root" -B "$build_folder" --log-level=WARNING --no-warn-unused-cli \
        -DTEXELDB_BUILD_TOOLS=ON "${options[@]}" "$@" >&2
}

# configure_with_tests [CMAKE_OPTION...]
configure_with_tests() {
    install_missing "${build_packages[@]}" "${test_packages[@]}"
    install_test_venv
    configure -DTEXELDB_BUILD_TESTS=ON -DTEXELDB_BUILD_PYTHON=ON \
        -DTEXELDB_TEST_PYTHON:FILEPATH="$test_venv/bin/python" "$@"
}

# build [TARGET...]
build() {
    say "Building in $build_folder"
    cmake --build "$build_folder" --parallel "$cores" --target "${@:-all}" >&2
}
