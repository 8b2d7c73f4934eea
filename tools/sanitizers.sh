# shellcheck shell=bash
# Sourced by sanitize and fuzz: the trees that Clang builds with its sanitizers.

# shellcheck source=tools/setup.sh
source "$(dirname "${BASH_SOURCE[0]}")/setup.sh"

export ASAN_SYMBOLIZER_PATH=/usr/lib/llvm-19/bin/llvm-symbolizer
# The command line's own statuses are small, so a finding cannot pass for an expected error.
export ASAN_OPTIONS=exitcode=99
export UBSAN_OPTIONS=exitcode=99:print_stacktrace=1
export LSAN_OPTIONS="suppressions='$root/tests/faults/leaks.supp':print_suppressions=0"
export TSAN_OPTIONS=ignore_noninstrumented_modules=1:external_symbolizer_path=$ASAN_SYMBOLIZER_PATH
# Every driver that is loaded brings leaks of its own.
[[ ! -f /etc/OpenCL/vendors/pocl.icd ]] || export OCL_ICD_VENDORS=/etc/OpenCL/vendors/pocl.icd

# configure_sanitized address|thread; that tree becomes the build folder.
configure_sanitized() {
    install_missing "${build_packages[@]}" libgtest-dev libgmock-dev pocl-opencl-icd ccache \
        clang-19 libclang-rt-19-dev llvm-19
    build_folder=$root/build/$1
    # Clang finds a deprecated call inside GCC 12's own std::stable_sort.
    local flags="-gline-tables-only -fno-omit-frame-pointer -Wno-deprecated-declarations"
    local sanitizers=thread
    if [[ $1 == address ]]; then
        sanitizers=address,undefined
        flags="-O1 $flags -D_GLIBCXX_ASSERTIONS -fsanitize=$sanitizers,fuzzer-no-link"
        flags+=" -fno-sanitize-recover=all"
    else
        flags+=" -fsanitize=$sanitizers"
    fi
    configure -DTEXELDB_BUILD_TESTS=ON -DTEXELDB_BUILD_BENCH=OFF -DCMAKE_BUILD_TYPE=None \
        -DCMAKE_C_COMPILER=clang-19 -DCMAKE_C_FLAGS="-fsanitize=$sanitizers" \
        -DCMAKE_CXX_COMPILER=clang++-19 -DCMAKE_CXX_FLAGS="$flags"
}
