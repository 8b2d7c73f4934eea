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
# What ccache needs for precompiled headers. They hold absolute paths, so clones cannot share them.
export CCACHE_SLOPPINESS=pch_defines,time_macros CCACHE_DEPEND=1
unset CCACHE_BASEDIR

# configure_sanitized address|thread|fuzzer; that tree becomes the build folder.
configure_sanitized() {
    install_missing "${build_packages[@]}" libgtest-dev libgmock-dev pocl-opencl-icd ccache \
        clang-19 libclang-rt-19-dev llvm-19
    build_folder=$root/build/$1
    # Clang finds a deprecated call inside GCC 12's own std::stable_sort.
    local flags="-gline-tables-only -fno-omit-frame-pointer -Wno-deprecated-declarations"
    flags+=" -Xclang -fno-pch-timestamp"
    local sanitizers=thread
    if [[ $1 != thread ]]; then
        sanitizers=address,undefined
        flags+=" -O1 -D_GLIBCXX_ASSERTIONS -fno-sanitize-recover=all"
    fi
    flags="-fsanitize=$sanitizers $flags"
    # Tracing every branch and comparison guides the fuzzer, and would only slow the tests.
    [[ $1 != fuzzer ]] || flags+=" -fsanitize=fuzzer-no-link"
    configure -DTEXELDB_BUILD_TESTS=ON -DTEXELDB_BUILD_BENCH=OFF -DCMAKE_BUILD_TYPE=None \
        -DCMAKE_PROJECT_TexelDB_INCLUDE="$root/cmake/PrecompileHeaders.cmake" \
        -DCMAKE_C_COMPILER=clang-19 -DCMAKE_C_FLAGS="-fsanitize=$sanitizers" \
        -DCMAKE_CXX_COMPILER=clang++-19 -DCMAKE_CXX_FLAGS="$flags"
}
