#include "tilesim/isa/float_lanes.hpp"

#include "semantics/fp8_format.hpp"

namespace tilesim {
namespace {

std::optional<Type> floatTypeAtStartOf(std::string_view text) {
  if (text.starts_with("f32")) return Type::Float;
  if (text.starts_with("f16")) return Type::Half;
  if (text.starts_with("f8")) return Type::Quarter;
  return std::nullopt;
}

}  // namespace

/// A mnemonic starts with the type of its operands. The rest says if its result has another.
FloatLanes floatLanesOf(const Opcode& opcode) {
  const std::string_view mnemonic = opcode.mnemonic;
  const auto has = [&](std::string_view part) { return mnemonic.find(part) != mnemonic.npos; };
  const std::optional<Type> type = floatTypeAtStartOf(mnemonic);
  if (!type) return {};
  if (has("from")) return {std::nullopt, type};
  if (has("to")) return {type, floatTypeAtStartOf(mnemonic.substr(mnemonic.find("to") + 2))};
  if (has("cmp") || has("class")) return {type, std::nullopt};
  if (has("sum") || has("siso")) return {type, Type::Float};
  if (has("siho") || has("hiho")) return {type, Type::Half};
  return {type, type};
}

float fp8ToFloat(std::uint8_t code, bool format) {
  return semantics::widenFp8<semantics::Word>(code, format ? 1 : 0);
}

}  // namespace tilesim
