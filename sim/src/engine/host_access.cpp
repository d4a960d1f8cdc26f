// Moves tensors between the host and the tiles.

#include <algorithm>
#include <vector>

#include <fmt/core.h>

#include "engine/engine_parts.hpp"
#include "support/host_array.hpp"

namespace tilesim {
namespace {

// The model interleaves the memories of neighbouring tiles word by word, so that a pass over one
// tile uses a sixteenth of each cache line. Long stretches therefore wait until their neighbours
// are known, and then all advance together, by as much as stays in the first-level cache.
constexpr unsigned kNeighbours = 16;
constexpr std::size_t kTurnBytes = 512;

template <typename Byte>
class HostAccess {
 public:
  static constexpr bool kWrites = std::is_const_v<Byte>;

  HostAccess(Simulation& simulation, std::span<Byte> bytes)
      : simulation_(simulation), remaining_(bytes) {}

  void run(const Executable& executable, const Tensor& tensor) {
    executable.variables.checkHostAccess(tensor, kWrites ? Access::Output : Access::Input);
    const std::size_t size = sizeOf(tensor.elementType());
    if (remaining_.size() != tensor.numElements() * size) {
      throw Error(fmt::format("a tensor of {} {} has {} bytes, not {}",
                              nameOf(tensor.elementType()), describeShape(tensor.shape()),
                              tensor.numElements() * size, remaining_.size()));
    }
    executable.variables.forEachExtent(tensor, [&](const Extent& extent) {
      if (extent.stride == size)
        return add(executable.addresses[extent.place], extent.count * size);
      for (std::size_t i = 0; i < extent.count; ++i) {
        add(executable.addresses[extent.place + i * extent.stride], size);
      }
    });
    flush();
  }

 private:
  struct Stretch {
    TileAddress start;
    std::span<Byte> bytes;
  };

  void add(TileAddress start, std::size_t count) {
    const Stretch stretch{start, remaining_.first(count)};
    remaining_ = remaining_.subspan(count);
    if (count <= kTurnBytes) return transfer(stretch, 0);
    const auto groupOf = [](const Stretch& any) { return indexOf(any.start.tile) / kNeighbours; };
    if (!waiting_.empty() && groupOf(waiting_.back()) != groupOf(stretch)) flush();
    waiting_.push_back(stretch);
  }

  void flush() {
    for (std::size_t done = 0; !waiting_.empty(); done += kTurnBytes) {
      for (const Stretch& stretch : waiting_) transfer(stretch, done);
      std::erase_if(waiting_, [&](const Stretch& stretch) {
        return stretch.bytes.size() <= done + kTurnBytes;
      });
    }
  }

  void transfer(const Stretch& stretch, std::size_t from) {
    const TileView tile = simulation_.tile(stretch.start.tile);
    const auto address = static_cast<Address>(stretch.start.address + from);
    const auto bytes =
        stretch.bytes.subspan(from, std::min(kTurnBytes, stretch.bytes.size() - from));
    if constexpr (kWrites) {
      tile.write(address, bytes);
    } else {
      tile.read(address, bytes);
    }
  }

  Simulation& simulation_;
  std::span<Byte> remaining_;
  std::vector<Stretch> waiting_;
};

}  // namespace

void Engine::Parts::write(const Tensor& tensor, std::span<const std::byte> bytes) {
  std::vector<std::byte> bools;
  if (tensor.elementType() == Type::Bool) {
    bools.assign(bytes.begin(), bytes.end());
    normaliseBools(bools);
    bytes = bools;
  }
  HostAccess(simulation, bytes).run(*executable, tensor);
}

void Engine::Parts::read(const Tensor& tensor, std::span<std::byte> bytes) {
  HostAccess(simulation, bytes).run(*executable, tensor);
}

}  // namespace tilesim
