#!/usr/bin/env bash
# Builds the testbench with Verilator, in the current directory, and checks the units against
# tilesim. Then it shows that a planted bug is caught.
# Usage: run.sh PATH/TO/tilesim DIRECTORY/OF/libtilesim.so
set -euo pipefail
tilesim=$1
example=$(dirname "$(realpath "$0")")
library=$(realpath "$2")

# The run takes a moment, so optimising it would only lengthen the build.
verilator --binary --top-module testbench -o testbench \
  -MAKEFLAGS "OPT_FAST=-O0 OPT_GLOBAL=-O0 --silent" \
  -LDFLAGS "${LDFLAGS:-} -L$library -Wl,-rpath,$library -ltilesim" \
  "$example"/{tilesim_pkg,units,testbench}.sv

for unit in generator rmask rounding; do "$tilesim" vectors $unit >$unit.hex; done
obj_dir/testbench +kernel="$example/kernel.S" +vectors=.

echo "With the planted bug:"
ulimit -c 0 # $fatal aborts.
for check in +kernel="$example/kernel.S" +vectors=.; do
  if obj_dir/testbench "$check" +planted_bug; then exit 1; fi
done
