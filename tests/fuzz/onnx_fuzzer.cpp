// Imports a model, and runs it on two replicas of a small chip.

#include <atomic>
#include <memory>
#include <vector>

#include "fuzzers.hpp"
#include "graph/capacity.hpp"
#include "ir/onnx/onnx_model.hpp"
#include "tilesim/sim/session.hpp"

namespace tilesim {
namespace {

/// A loop need never end.
class PhaseLimit : public Observer {
 public:
  std::atomic<bool> isReached = false;

 private:
  void onPhase(const PhaseEvent& /*event*/) override { isReached = ++phases_ > 200; }

  unsigned phases_ = 0;
};

/// Every element is 1, and every open dimension 2.
std::shared_ptr<onnx_import::Feed> feedFor(const onnx_import::Port& port, const Target& target) {
  if (port.hasDefault) return nullptr;
  Shape shape;
  for (const auto& dimension : port.dimensions.value_or(std::vector<onnx_import::Dimension>())) {
    shape.push_back(dimension.size.value_or(2));
  }
  const Type type = chipType(port.type);
  checkFitsChip(target, type, shape, port.name);
  HostArray array(type, shape);
  for (std::size_t i = 0; i < array.size(); ++i) array.setBits(i, Scalar(1).bitsAs(type));
  return std::make_shared<onnx_import::Feed>(onnx_import::Feed{std::move(array)});
}

}  // namespace

void fuzzOnnx(std::string_view bytes) {
  PhaseLimit limit;
  const ir::SessionOptions options = {
      .target = {.tiles = 2, .memoryBytes = 128 << 10},
      .simulation = {.threads = 1, .maxCycles = 20'000, .stop = &limit.isReached},
      .floatMode = {.stochasticRounding = true}};
  accepts([&] {
    const onnx_import::OnnxModel file({"m.onnx", bytes});
    std::vector<std::shared_ptr<onnx_import::Feed>> feeds;
    for (const auto& port : file.inputs()) feeds.push_back(feedFor(port, options.target));
    const onnx_import::Imported imported = file.import(feeds, {.replicas = 2});
    ir::Session session(imported.model, options);
    for (std::size_t i = 0; i < feeds.size(); ++i) {
      if (imported.inputs[i]) session.write(*imported.inputs[i], feeds[i]->array.bytes());
    }
    session.engine(0).attach(limit);
    session.run();
  });
}

}  // namespace tilesim
