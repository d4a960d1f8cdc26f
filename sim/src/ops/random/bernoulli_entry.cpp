#include "ops/families.hpp"
#include "tilesim/golden/random.hpp"
#include "tilesim/sim/random.hpp"

namespace tilesim {
namespace {

Tensor buildBernoulli(const BuildCall& call) {
  return bernoulli(call.graph, call.seed, call.modifier, call.reference,
                   call.reference.elementType(), call.options.real("p"), call.program);
}

golden::Array goldenBernoulli(const GoldenCall& call) {
  return golden::bernoulli(call.chip, call.seed, call.layout, call.type, call.options.real("p"));
}

Distribution bernoulliDistribution(const OptionValues& options, Type /*type*/) {
  return {[p = options.real("p")](double x) { return x <= 0 ? 0 : x <= 1 ? 1 - p : 1; }, 1};
}

}  // namespace

std::vector<Operation> bernoulliOperations() {
  const std::vector<Settings> chances = {{}, {{"p", "0.1"}}, {{"p", "0"}}, {{"p", "1"}}};
  return {{.name = "bernoulli",
           .summary = "ones and zeros at random",
           .options = {{"p", OptionKind::Real, "0.5", "the probability of a one"}},
           .types = {Type::Float, Type::Half, Type::Int32},
           .takesSeed = true,
           .build = buildBernoulli,
           .golden = goldenBernoulli,
           .checks = {{"Bernoulli<float>", Type::Float, chances},
                      {"Bernoulli<half>", Type::Half, chances},
                      {"Bernoulli<int>", Type::Int32, chances}},
           .distribution = bernoulliDistribution}};
}

}  // namespace tilesim
