#include <bit>

#include <fmt/core.h>

#include "families/families.hpp"
#include "tilesim/codelets/variants.hpp"

namespace tilesim {
namespace {

constexpr std::size_t kMaxPasses = 65535;  // Of an `rpt`.

/// Only quarter is more than a pattern of bits.
Type representative(Type type) {
  return type == Type::Quarter ? type : unsignedOfSize(sizeOf(type));
}

std::string nameOf(Type type, Layout layout) {
  return fmt::format("Fill{}<{}>", layout == Layout::SpanList ? "2d" : "", spell(type));
}

Codelet declare(Type type, Layout layout) {
  const unsigned size = sizeOf(type);
  const bool isQuarter = type == Type::Quarter;
  Codelet codelet{.name = nameOf(type, layout),
                  .kind = VertexKind::Vertex,
                  .source = builtinSource("fill.S", {{"LOG_BYTES", std::countr_zero(size)},
                                                     {"QUARTER", isQuarter},
                                                     {"LIST", layout == Layout::SpanList}}),
                  .entry = "fill",
                  .fields = {isQuarter ? field::scalar("value", Type::Float)
                                       : field::scalar("value", type, kMaxAlignment / size),
                             field::output("out", type, layout, size)}};
  if (isQuarter) codelet.fields.push_back(metadataField("metadata"));
  return codelet;
}

}  // namespace

const Codelet& fillCodelet(Type type, Layout layout) {
  return builtinCodelet(nameOf(representative(type), layout));
}

// The limits of Graphcore's library, but for 64-bit types, where its own overruns the loop count.
std::size_t maxFillElements(Type type) {
  if (type == Type::Half) return 4 * kMaxPasses;
  return sizeOf(type) == 8 ? kMaxPasses : 2 * kMaxPasses;
}

std::vector<Codelet> fillCodelets() {
  std::vector<Codelet> all;
  for (const Type type : allTypes()) {
    if (representative(type) != type) continue;
    all.push_back(declare(type, Layout::Span));
    all.push_back(declare(type, Layout::SpanList));
  }
  return all;
}

}  // namespace tilesim
