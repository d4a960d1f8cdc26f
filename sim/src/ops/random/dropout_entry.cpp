#include "ops/families.hpp"
#include "support/shape.hpp"
#include "tilesim/golden/random.hpp"
#include "tilesim/sim/mapping.hpp"
#include "tilesim/sim/random.hpp"

namespace tilesim {
namespace {

double scaleOf(const OptionValues& options) {
  if (options.has("scale")) return options.real("scale");
  const double keep = options.real("keep");
  return keep == 0 ? 1 : 1 / keep;
}

Tensor buildDropout(const BuildCall& call) {
  return dropout(call.graph, call.seed, call.modifier, call.inputs[0], call.reference,
                 call.options.real("keep"), scaleOf(call.options), call.program);
}

golden::Array goldenDropout(const GoldenCall& call) {
  return golden::dropout(call.chip, call.seed, call.layout, call.inputs[0],
                         call.options.real("keep"), scaleOf(call.options));
}

Shape maskShapeOf(const OptionValues& options, const Shape& inputShape) {
  return options.has("mask-shape") ? options.shape("mask-shape") : inputShape;
}

Tensor buildShapedDropout(const BuildCall& call) {
  const Tensor& input = call.inputs[0];
  const Shape shape = maskShapeOf(call.options, input.shape());
  const Tensor mask = call.graph.addReference(input.elementType(), shape, "mask reference");
  mapTensorLinearly(call.graph, mask);
  return shapedDropout(call.graph, call.seed, call.modifier, input, mask, call.options.real("keep"),
                       scaleOf(call.options), call.program);
}

golden::Array goldenShapedDropout(const GoldenCall& call) {
  const Shape shape = maskShapeOf(call.options, call.shape);
  const golden::Layout layout =
      golden::linearLayout(call.chip.parameters().tiles, call.type, countElements(shape));
  return golden::shapedDropout(call.chip, call.seed, layout, shape, call.layout, call.inputs[0],
                               call.options.real("keep"), scaleOf(call.options));
}

Operation dropoutOperation() {
  const std::vector<Settings> some = {
      {},
      {{"keep", "0.9"}},
      {{"keep", "0.7"}, {"scale", "-0.001"}},
      {{"keep", "0.99999"}},
      {{"keep", "0"}},
  };
  const std::vector<Settings> all = {{{"keep", "1"}}, {{"keep", "1"}, {"scale", "1.3"}}};
  return {.name = "dropout",
          .summary = "zeroes elements at random, and scales the rest",
          .options = {{"keep", OptionKind::Real, "0.5", "the probability of keeping an element"},
                      {"scale", OptionKind::Real, "",
                       "multiplies those kept (default 1/keep, or 1 when keep is 0)", true}},
          .inputs = {"x"},
          .types = {Type::Float, Type::Half},
          .takesSeed = true,
          .build = buildDropout,
          .golden = goldenDropout,
          .checks = {{"Dropout<float>", Type::Float, some},
                     {"Dropout<half>", Type::Half, some},
                     {"DropoutKeepAll<float>", Type::Float, all},
                     {"DropoutKeepAll<half>", Type::Half, all}}};
}

Operation shapedDropoutOperation() {
  Operation operation = dropoutOperation();
  operation.name = "shaped-dropout";
  operation.summary = "dropout with a mask that is broadcast to the input";
  operation.options.push_back(
      {"mask-shape", OptionKind::Extents, "", "such as 8,1 (default: the input's)"});
  operation.build = buildShapedDropout;
  operation.golden = goldenShapedDropout;
  operation.checks = {
      {"Bernoulli<half>", Type::Half, {{}, {{"mask-shape", "1"}, {"keep", "0.7"}}}}};
  return operation;
}

}  // namespace

std::vector<Operation> dropoutOperations() {
  return {dropoutOperation(), shapedDropoutOperation()};
}

}  // namespace tilesim
