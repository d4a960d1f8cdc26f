#include "ops/argument_checks.hpp"
#include "ops/random/kernel.hpp"
#include "tilesim/isa/default_float_mode.hpp"
#include "tilesim/sim/random.hpp"

namespace tilesim {

Tensor bernoulli(Graph& graph, const Tensor* seed, std::uint32_t seedModifier,
                 const Tensor& reference, Type type, double p, program::Sequence& program,
                 const std::string& name) {
  const DefaultFloatMode hostMode;
  const ArgumentChecks check("bernoulli", graph, seed, reference);
  check.requireType("type", type, {Type::Float, Type::Half, Type::Int32});
  check.requireProbability("p", p);
  const RandomKernel kernel{codeletName("Bernoulli", type),
                            {{"one", 1}, {"threshold", thresholdOf(p)}}};
  return generate(graph, {seed, seedModifier, Purpose::Masks}, kernel, reference, type, program,
                  name);
}

}  // namespace tilesim
