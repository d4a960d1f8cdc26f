#include <tilesim/isa/assembler.hpp>

int main() {
  const tilesim::Source source{"one.S", "setzi $m0, 1\nexitz $mzero"};
  return tilesim::assemble({&source, 1}).bundles.size() == 2 ? 0 : 1;
}
