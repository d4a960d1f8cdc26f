#pragma once

#include <span>
#include <vector>

#include "run/exec_job.hpp"

namespace tilesim {

class Engine;

/// A job's buffers, as variables spread over the tiles.
///
/// The first of the longest buffers leads. If its shape is [tiles, ...], each tile gets a row;
/// otherwise it is mapped linearly. Buffers of its length are split at the same elements. A shorter
/// one gives each tile a row if it has that shape, and is otherwise given whole to every tile.
class PlacedBuffers {
 public:
  PlacedBuffers(Graph& graph, std::span<const ExecBuffer> buffers);

  /// The tiles from 0 up to this have a part of the leading buffer.
  unsigned tiles() const { return static_cast<unsigned>(split_.size()); }

  /// The index of the buffer with that name, or an `Error` that lists the near ones.
  std::size_t find(std::string_view name) const;
  const ExecBuffer& operator[](std::size_t buffer) const { return buffers_[buffer]; }

  /// Of rank 1.
  Tensor onTile(const BufferPart& part, unsigned tile) const;
  /// All of a buffer, or tile 0's copy.
  const Tensor& tensor(std::size_t buffer) const { return placed_[buffer].whole; }

  void write(Engine& engine) const;
  std::vector<HostArray> read(const Engine& engine) const;

 private:
  struct Placed {
    Tensor whole;
    std::vector<Tensor> parts;  // By tile.
    bool isCopied = false;
  };

  Placed place(Graph& graph, const ExecBuffer& buffer) const;

  std::span<const ExecBuffer> buffers_;
  std::vector<Interval> split_;  // Of the leading buffer.
  std::vector<Placed> placed_;
};

}  // namespace tilesim
