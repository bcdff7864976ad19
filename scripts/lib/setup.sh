# What the scripts share: installing dependencies, configuring, building and running CTest. Source it.
# shellcheck shell=bash disable=SC2034
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/../.."

jobs=${KGEN_JOBS:-$(getconf _NPROCESSORS_ONLN)}

# Each row is "DEBIAN-PACKAGE PROBE". The probe is a program or a <header>, and serves on other systems.
build_needs=(
  "g++ ${CXX:-c++}" "cmake cmake" "ninja-build ninja|make" "libboost-dev <boost/preprocessor.hpp>"
  "ocl-icd-opencl-dev <CL/cl.h>" "opencl-clhpp-headers <CL/opencl.hpp>" "pocl-opencl-icd -"
  "doctest-dev <doctest/doctest.h>" "libcli11-dev <CLI/CLI.hpp>" "nlohmann-json3-dev <nlohmann/json.hpp>"
)
test_needs=(
  "git git" "clang clang" "oclgrind oclgrind" "libclblast-dev <clblast.h>" "libopenblas-dev <cblas.h>" "libblas-test -"
  "diffutils diff" "python3-pygpu -" "python3-pytest -" "python3-scipy -" "pkg-config pkg-config" "python3-dev -"
  "libclang-19-dev -" "libclang-common-19-dev -"
)
sanitizer_needs=("libclang-rt-dev -")
lint_needs=("clang-format clang-format" "clang-tidy clang-tidy" "shellcheck shellcheck" "git git" "python3-pip pip3")

say() { printf '\n== %s\n' "$*"; }

is_present() {
  local package=$1 probe=$2
  if command -v apt-get >/dev/null; then
    [[ $(dpkg-query -W -f '${db:Status-Status}\n' "$package" 2>/dev/null | sort -u) == installed ]]
  elif [[ $probe == '<'* ]]; then
    "${CXX:-c++}" -E -x c++ - <<<"#include $probe" >/dev/null 2>&1
  else
    # shellcheck disable=SC2086 # any one of the alternatives will do
    [[ $probe == - || -n $(command -v ${probe//|/ }) ]]
  fi
}

# Installs the packages of these rows that are missing. Without apt it lists them, and CMake says which it must have.
install_missing() {
  local row missing=() root=()
  for row in "$@"; do
    is_present "${row%% *}" "${row#* }" || missing+=("${row%% *}")
  done
  ((${#missing[@]} > 0)) || return 0
  if ! command -v apt-get >/dev/null; then
    say "Missing (by their Debian names): ${missing[*]}"
    return 0
  fi
  if ((EUID != 0)); then
    if ! command -v sudo >/dev/null; then
      echo "There is no sudo. As root, run: apt-get install ${missing[*]}" >&2
      return 1
    fi
    root=(sudo)
  fi
  say "Installing ${missing[*]}"
  "${root[@]}" apt-get update -qq || echo "Some package lists could not be updated: trying with those at hand." >&2
  "${root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "${missing[@]}"
}

# configure FOLDER [CMAKE-OPTION...]
configure() {
  local folder=$1
  shift
  if [[ ! -f $folder/CMakeCache.txt ]] && command -v ninja >/dev/null; then set -- -G Ninja "$@"; fi
  cmake -S . -B "$folder" --log-level=WARNING -DKGEN_TEST_JOINED="${KGEN_TEST_JOINED:-OFF}" \
    -DKGEN_QUICK_BUILD="${KGEN_QUICK_BUILD:-OFF}" "$@"
}

# build FOLDER [TARGET...]
build() {
  local folder=$1
  shift
  say "Building ${*:-everything} in $folder"
  cmake --build "$folder" --parallel "$jobs" ${1:+--target} "$@"
}

# run_tests FOLDER [CTEST-OPTION...], and then lists what said that it was skipped.
run_tests() {
  local folder=$1 status=0
  shift
  ctest --test-dir "$folder" --parallel "$jobs" --output-on-failure --no-tests=error --timeout 900 "$@" || status=$?
  grep -sh '^SKIPPED: ' "$folder/Testing/Temporary/LastTest.log" | sort -u || true
  return "$status"
}

# from_pypi PIP-ARGUMENT...
from_pypi() {
  python3 -m pip --version >/dev/null 2>&1 || install_missing "python3-pip pip3" || return
  python3 -m pip install --quiet --no-compile --no-warn-script-location --disable-pip-version-check "$@"
}

# The tests of quantised weights ask GGUF's own package, and are skipped without it.
install_python_oracles() {
  [[ -d build-python/gguf ]] || from_pypi --no-deps --target build-python gguf==0.19.0 numpy pyyaml ||
    echo "Python's gguf package could not be installed." >&2
}

# from_conda_forge FOLDER [OPTION...] PACKAGE...
from_conda_forge() {
  local folder=$1
  shift
  if ! command -v micromamba >/dev/null; then
    echo "Installing ${*: -1} from conda-forge needs micromamba, which is not on the PATH." >&2
    return 1
  fi
  say "Installing ${*: -1} in ${folder#"$PWD"/}"
  rm -rf "$folder"
  micromamba create --quiet --yes --prefix "$folder" --channel conda-forge "$@"
}

# finish [WHAT-FAILED...]
finish() {
  if (($# > 0)); then
    say "Failed after $SECONDS s: $*"
    exit 1
  fi
  say "Passed in $SECONDS s"
}
