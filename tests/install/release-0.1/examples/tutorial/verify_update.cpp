// Puts one version of the update codelet through the verification harness: verify_update FILE.S

#include <iostream>

#include "tilesim/golden/elementwise.hpp"
#include "tilesim/sim/assembly_files.hpp"
#include "tilesim/sim/verify.hpp"

using namespace tilesim;

int main(int argc, char** argv) try {
  const Target target = {.tiles = 16};
  const Codelet update = loadCodelet(
      {.fields = {field::input("delta", Type::Half), field::inOut("w", Type::Half, Layout::Span)}},
      {.paths = {argv + 1, argv + argc}}, target);
  const auto add = [](golden::Chip& chip, const golden::Layout& layout, GoldenTensors& tensors) {
    tensors.at("w") = golden::add(chip, layout, tensors.at("w"), tensors.at("delta"));
  };

  const Verdict verdict = verifyCodelet({.codelet = update, .golden = add}, {.target = target});
  std::cout << verdict.failure.value_or("ok, " + std::to_string(verdict.cases) + " cases") << '\n';
  return verdict.failure ? 1 : 0;
} catch (const Error& error) {
  std::cerr << error.what() << '\n';
  return 2;
}
