#include "tilesim/codelets/codelet.hpp"

#include <algorithm>
#include <bit>
#include <utility>

#include <fmt/core.h>

namespace tilesim {
namespace {

constexpr unsigned kWordBytes = 4;
constexpr unsigned kMaxGrain = 1U << (32 - kShareLeftoverShift);
constexpr unsigned kMaxScalars = 4096;
constexpr std::size_t kMaxFields = 256;

struct Footprint {
  unsigned bytes;
  unsigned alignment;
};

Footprint footprintOf(const Field& field, unsigned workers) {
  if (const auto* tensor = std::get_if<TensorField>(&field.kind)) {
    if (tensor->layout == Layout::ScaledPointer128) return {2, 2};
    const bool hasCountWord = tensor->layout == Layout::Span || tensor->layout == Layout::SpanList;
    return {hasCountWord ? 2 * kWordBytes : kWordBytes, kWordBytes};
  }
  if (const auto* scalar = std::get_if<ScalarField>(&field.kind)) {
    return {scalar->count * sizeOf(scalar->type), sizeOf(scalar->type)};
  }
  return {workers * kWordBytes, kWordBytes};
}

bool isIdentifier(std::string_view name) {
  return !name.empty() && std::ranges::all_of(name, [](char c) {
    return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || (c >= '0' && c <= '9') || c == '_';
  });
}

void require(bool holds, const Codelet& codelet, std::string_view name, std::string_view need) {
  if (!holds) throw Error(fmt::format("field '{}' of codelet {} {}", name, codelet.name, need));
}

void requireOneBuffer(const Codelet& codelet, std::string_view name) {
  const auto* tensor = std::get_if<TensorField>(&codelet.fields[codelet.fieldIndex(name)].kind);
  require(tensor != nullptr && tensor->layout != Layout::SpanList, codelet, name,
          "must be a pointer or a span to be shared out or kept apart");
}

void validateField(const Codelet& codelet, const Field& field) {
  const auto check = [&](bool holds, std::string_view need) {
    require(holds, codelet, field.name, need);
  };
  check(isIdentifier(field.name), "must be named with letters, digits and underscores");
  check(&codelet.fields[codelet.fieldIndex(field.name)] == &field, "is declared twice");
  if (const auto* tensor = std::get_if<TensorField>(&field.kind)) {
    check(std::has_single_bit(tensor->alignment) && tensor->alignment <= kQuadBytes,
          "must have an alignment of 1, 2, 4, 8 or 16");
    check(tensor->layout != Layout::ScaledPointer128 || tensor->alignment == kQuadBytes,
          "is a scaled pointer, so it must be aligned to 16 bytes");
  } else if (const auto* scalar = std::get_if<ScalarField>(&field.kind)) {
    check(scalar->count >= 1 && scalar->count <= kMaxScalars,
          fmt::format("must hold from 1 to {} values", kMaxScalars));
  } else {
    const auto& shares = std::get<SharesField>(field.kind);
    check(shares.grain >= 1 && shares.grain <= kMaxGrain,
          fmt::format("must have a grain from 1 to {}", kMaxGrain));
    requireOneBuffer(codelet, shares.tensor);
  }
}

}  // namespace

namespace field {

Field input(std::string name, Type type, Layout layout, unsigned alignment) {
  return {std::move(name), TensorField{Access::Input, type, layout, alignment}};
}

Field output(std::string name, Type type, Layout layout, unsigned alignment) {
  return {std::move(name), TensorField{Access::Output, type, layout, alignment}};
}

Field inOut(std::string name, Type type, Layout layout, unsigned alignment) {
  return {std::move(name), TensorField{Access::InOut, type, layout, alignment}};
}

Field scalar(std::string name, Type type, unsigned count) {
  return {std::move(name), ScalarField{type, count}};
}

Field shares(std::string name, std::string tensor, unsigned grain) {
  return {std::move(name), SharesField{std::move(tensor), grain}};
}

}  // namespace field

std::size_t Codelet::fieldIndex(std::string_view fieldName) const {
  const auto found = std::ranges::find(fields, fieldName, &Field::name);
  if (found != fields.end()) return found - fields.begin();
  std::string known;
  for (const Field& field : fields) known += (known.empty() ? "" : ", ") + field.name;
  throw Error(fmt::format("codelet {} has no field '{}'; it has {}", name, fieldName,
                          known.empty() ? "none" : known));
}

Type Codelet::typeOf(std::string_view fieldName) const {
  const auto* tensor = std::get_if<TensorField>(&fields[fieldIndex(fieldName)].kind);
  require(tensor != nullptr, *this, fieldName, "is not a tensor");
  return tensor->type;
}

void Codelet::validate() const {
  if (name.empty()) throw Error("a codelet needs a name");
  if (entry.empty()) throw Error(fmt::format("codelet {} needs an entry label", name));
  if (fields.size() > kMaxFields) {
    throw Error(fmt::format("codelet {} has more than {} fields", name, kMaxFields));
  }
  // Compiled code compares its depth with a 16-bit immediate.
  if (stackBytes && (*stackBytes % kMaxAlignment != 0 || *stackBytes > UINT16_MAX)) {
    throw Error(fmt::format("a worker's stack is a multiple of {} bytes below 65536, not {}",
                            kMaxAlignment, *stackBytes));
  }
  for (const Field& field : fields) validateField(*this, field);
  if (separation) {
    requireOneBuffer(*this, separation->first);
    requireOneBuffer(*this, separation->second);
  }
}

StateLayout stateLayout(const Codelet& codelet, unsigned workers) {
  StateLayout layout;
  for (const Field& field : codelet.fields) {
    const auto [bytes, alignment] = footprintOf(field, workers);
    layout.offsets.push_back((layout.bytes + alignment - 1) / alignment * alignment);
    layout.bytes = layout.offsets.back() + bytes;
  }
  return layout;
}

std::uint32_t shareOf(unsigned worker, unsigned workers, std::size_t elements, unsigned grain) {
  const std::size_t grains = elements / grain;
  const std::size_t next = grains % workers;
  const std::size_t whole = grains / workers + (worker < next ? 1 : 0);
  const std::size_t leftover = worker == next ? elements % grain : 0;
  return static_cast<std::uint32_t>(whole | leftover << kShareLeftoverShift);
}

}  // namespace tilesim
