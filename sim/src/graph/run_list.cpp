#include "graph/run_list.hpp"

#include <fmt/core.h>

namespace tilesim {
namespace {

constexpr std::size_t kMaxPieces = std::size_t{1} << 25;

bool extend(Run& last, const Run& next) {
  if (next.variable != last.variable || next.offset < last.offset) return false;
  const std::size_t stride = last.count > 1 ? last.stride : next.offset - last.offset;
  if (next.offset != last.offset + last.count * stride) return false;
  if (next.count > 1 && next.stride != stride) return false;
  last.count += next.count;
  last.stride = stride;
  return true;
}

}  // namespace

void checkPieceCount(std::size_t pieces) {
  if (pieces > kMaxPieces) {
    throw Error(fmt::format("a view may not be scattered into more than {} pieces", kMaxPieces));
  }
}

void RunList::append(const Run& run) {
  if (!runs_.empty() && extend(runs_.back(), run)) {
    ends_.back() += run.count;
    return;
  }
  checkPieceCount(runs_.size() + 1);
  runs_.push_back(run);
  ends_.push_back((ends_.empty() ? 0 : ends_.back()) + run.count);
}

}  // namespace tilesim
