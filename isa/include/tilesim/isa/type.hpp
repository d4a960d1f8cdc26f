#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string_view>

namespace tilesim {

/// The element types of tensors and vertex fields.
enum class Type : std::uint8_t {
  Bool,
  Char,  // Signed, as on the chip.
  Int8,
  UInt8,
  Int16,
  UInt16,
  Int32,
  UInt32,
  Int64,
  UInt64,
  Half,
  Float,
  Quarter,  // FP8, whose format and scale are known only at run time.
};

std::span<const Type> allTypes();

/// In bytes.
unsigned sizeOf(Type type);

/// Float, half or quarter.
bool isReal(Type type);
bool isSignedInteger(Type type);

/// NumPy's name where it has one: "float16", "uint32".
std::string_view nameOf(Type type);

/// Takes NumPy's names and Poplar's ("half", "float", "int", "unsigned"), in any letter case.
std::optional<Type> parseType(std::string_view name);

}  // namespace tilesim
