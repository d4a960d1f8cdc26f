#include "graph/aliases.hpp"

#include <optional>

#include "graph/views.hpp"
#include "graph/write_set.hpp"

namespace tilesim {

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
