#include "registry/operations/families.hpp"
#include "tilesim/golden/random.hpp"
#include "tilesim/sim/random.hpp"

namespace tilesim {
namespace {

Tensor buildUniform(const BuildCall& call) {
  return uniform(call.graph, call.seed, call.modifier, call.reference, call.reference.elementType(),
                 call.options.real("min"), call.options.real("max"), call.program);
}

golden::Array goldenUniform(const GoldenCall& call) {
  return golden::uniform(call.chip, call.seed, call.layout, call.type, call.options.real("min"),
                         call.options.real("max"));
}

}  // namespace

std::vector<Operation> uniformOperations() {
  const std::vector<Settings> ranges = {
      {},
      {{"min", "-3"}, {"max", "1000"}},
      {{"min", "0.1"}, {"max", "0.3"}},
      {{"min", "1e-9"}},
      {{"min", "2"}, {"max", "2"}},
  };
  return {{.name = "uniform",
           .summary = "random numbers spread evenly over a closed interval",
           .options = {{"min", OptionKind::Real, "0", "the lower bound, which is included"},
                       {"max", OptionKind::Real, "1", "the upper bound, which is included"}},
           .types = {Type::Float, Type::Half},
           .takesSeed = true,
           .build = buildUniform,
           .golden = goldenUniform,
           .checks = {{"Uniform<float>", Type::Float, ranges},
                      {"Uniform<half>", Type::Half, ranges},
                      {"SaveAndSetSeed", Type::Float}}}};
}

}  // namespace tilesim
