#!/usr/bin/env bash
# Runs clang-format and clang-tidy on all code, or on the files given.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/../.."

if (($# > 0)); then
  files=("$@")
else
  mapfile -t files < <(git ls-files '*.cpp' '*.hpp' '*.cu' '*.cuh' '*.c' '*.h')
fi
clang-format-22 --dry-run --Werror "${files[@]}"

# A unity build has no compile command for a single file.
cmake --preset default -B build/lint -DATOMLAB_UNITY=OFF --log-level=WARNING >/dev/null

tidy() {
  case $1 in
    tests/tools/atomcheck/*/*) ;; # test inputs, written as other people write, and many faulty on purpose
    *.cpp) # libstdc++ 12's stable_sort calls a function that it deprecates itself.
      clang-tidy-22 --quiet -p build/lint --extra-arg=-Wno-deprecated-declarations \
        --removed-arg=-fvect-cost-model=dynamic "$1" ;;
    *.cu) clang-tidy-22 --quiet -p build/lint/lint-cuda "$1" ;; # see cmake/Lint.cmake
  esac
}
export -f tidy
printf '%s\0' "${files[@]}" | xargs -0 -n 1 -P "$(nproc)" bash -c 'tidy "$1"' tidy
