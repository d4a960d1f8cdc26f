# Sourced by the other scripts: the Debian 12 packages that they need, and a way to get them.
# shellcheck shell=bash disable=SC2034

build_packages=(
  g++ cmake ninja-build libboost-dev libboost-iostreams-dev libboost-program-options-dev libedit-dev
  libfmt-dev libhwy-dev libjs-chart.js libonnx-dev libprotobuf-dev libsystemc-dev nlohmann-json3-dev
)
test_packages=(
  chromium gtkwave libbenchmark-dev libboost-mpi-dev libboost-serialization-dev libgmock-dev
  libgtest-dev libonnx-testdata make openmpi-bin verilator
)
fuzz_packages=(clang-22 libclang-rt-22-dev)
# Debian's are missing or too old. Without them, the tests and linters of Python are skipped.
conda_test_packages=(matplotlib-base ml_dtypes mypy numpy onnx pybind11 pytest python ruff)
lint_packages=(clang-format-22 clang-tidy-22 git shellcheck)

# Installs those of the named packages that are missing. Away from Debian it only lists them.
require_packages() {
  if ! grep -qsx 'ID=debian' /etc/os-release; then
    echo "This is not Debian, so nothing is installed. You need the equivalents of: $*" >&2
    return
  fi
  local package missing=() as_root=()
  for package in "$@"; do
    if [[ $(dpkg-query --show --showformat='${db:Status-Status}' "$package" 2>&1) != installed ]]; then
      missing+=("$package")
    fi
  done
  ((${#missing[@]} > 0)) || return 0

  echo "Installing ${missing[*]}" >&2
  ((EUID == 0)) || as_root=(sudo)
  "${as_root[@]}" apt-get update -qq
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
    apt-get install -qq --no-install-recommends "${missing[@]}"
}

# Puts the named conda-forge packages in build/conda, if micromamba is installed.
offer_conda_packages() {
  command -v micromamba >/dev/null || return 0
  local package
  for package in "$@"; do
    if ! compgen -G "build/conda/conda-meta/$package-[0-9]*" >/dev/null; then
      # Afresh, because the missing package may need another Python.
      rm -rf build/conda
      micromamba create --yes --prefix "$PWD/build/conda" --channel conda-forge "$@"
      return
    fi
  done
}
