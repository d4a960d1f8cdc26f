#include "graph/aliases.hpp"

#include <algorithm>
#include <tuple>

#include "graph/views.hpp"

namespace tilesim {

WriteSet::WriteSet(const std::vector<Use>& writes) {
  for (const Use& use : writes) {
    Views::forEachRun(*use.tensor, [&](const Run& run) {
      const auto add = [&](Interval offsets) {
        checkPieceCount(writes_.size() + 1);
        writes_.push_back({run.variable, offsets, use.user});
      };
      run.forEachInterval(add);
      if (run.stride == 0) run.forEachInterval(add);  // It names its element at least twice.
    });
  }
  std::ranges::sort(writes_, {}, [](const Write& write) {
    return std::tie(write.variable, write.offsets.begin, write.user);
  });
}

std::optional<Clash> WriteSet::findDoubleWrite() const {
  const auto first = std::ranges::adjacent_find(writes_, [](const Write& a, const Write& b) {
    return a.variable == b.variable && b.offsets.begin < a.offsets.end;
  });
  if (first == writes_.end()) return std::nullopt;
  return Clash{first->variable, first[1].offsets.begin, first->user, first[1].user};
}

std::optional<Clash> WriteSet::findOtherWriter(const Use& read) const {
  std::optional<Clash> clash;
  Views::forEachRun(*read.tensor, [&](const Run& run) {
    const auto writes = std::ranges::equal_range(writes_, run.variable, {}, &Write::variable);
    if (writes.empty()) return;
    run.forEachInterval([&](Interval offsets) {
      auto write = std::ranges::partition_point(
          writes, [&](const Write& earlier) { return earlier.offsets.end <= offsets.begin; });
      for (; !clash && write != writes.end() && write->offsets.begin < offsets.end; ++write) {
        if (write->user == read.user) continue;
        clash = {run.variable, std::max(offsets.begin, write->offsets.begin), write->user,
                 read.user};
      }
    });
  });
  return clash;
}

bool containsAliases(const Tensor& tensor) {
  return WriteSet({{&tensor, 0}}).findDoubleWrite().has_value();
}

bool overlap(const Tensor& written, const Tensor& read) {
  return WriteSet({{&written, 0}}).findOtherWriter({&read, 1}).has_value();
}

bool isScalar(const Tensor& tensor) {
  std::optional<Run> element;
  bool same = true;
  Views::forEachRun(tensor, [&](const Run& run) {
    if (!element) element = run.part(0, 1);
    same = same && run.part(0, 1) == element && (run.count == 1 || run.stride == 0);
  });
  return element && same;
}

}  // namespace tilesim
