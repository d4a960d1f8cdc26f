#include "run/tile_streams.hpp"

#include <memory>

namespace tilesim {
namespace {

Tensor pieceOf(const Tensor& tensor, std::size_t first, std::size_t bytes) {
  return tensor.flatten().slice(first, first + bytes / sizeOf(tensor.elementType()));
}

}  // namespace

void streamToTiles(const HostArray& array, Engine& engine, const Tensor& tensor) {
  array.streamTo([&](std::size_t first, std::span<const std::byte> bytes) {
    engine.writeTensor(pieceOf(tensor, first, bytes.size()), bytes);
  });
}

HostArray leaveOnTiles(Engine engine, const Tensor& tensor) {
  return {tensor.elementType(), tensor.shape(),
          [tensor, owned = std::make_shared<Engine>(std::move(engine))](
              std::size_t first, std::span<std::byte> bytes) {
            owned->readTensor(pieceOf(tensor, first, bytes.size()), bytes);
          }};
}

}  // namespace tilesim
