#pragma once

#include <optional>
#include <string_view>

#include "tilesim/isa/instruction.hpp"

namespace tilesim::assembly {

inline constexpr std::string_view kRepeatMnemonic = "rpt";
inline constexpr unsigned kBundleBytes = 2 * kInstructionBytes;

/// If the bundle holds an `rpt`, the end of the body, which starts after the bundle.
inline std::optional<Address> repeatEnd(const Bundle& bundle) {
  if (!bundle.main || bundle.main->opcode->mnemonic != kRepeatMnemonic) return std::nullopt;
  return bundle.end() + (bundle.main->operands[1].value + 1) * kBundleBytes;
}

}  // namespace tilesim::assembly
