#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "tilesim/isa/type.hpp"

namespace tilesim::onnx_import {

/// ONNX's number for a type. The library that reads the files is older than some of them.
enum class ElementType : std::int32_t {
  Undefined = 0,
  Float = 1,
  Int32 = 6,
  Int64 = 7,
  Bool = 9,
  Half = 10,
  Double = 11,
  UInt32 = 12,
  BFloat16 = 16,
};

/// "float32"
std::string nameOf(ElementType type);

/// How the host holds it: narrow floats are codes. Throws for a type that the chip lacks.
Type hostType(ElementType type);
/// The same for a constant, which may also be float64. The host holds that as its bits.
Type constantType(ElementType type);
bool canBeConstant(ElementType type);
/// The chip has int32 for int64, and float32 for float64.
Type chipType(ElementType type);
/// For a narrow float, the name that `quantise` knows it by.
std::optional<std::string> formatOf(ElementType type);

ElementType elementTypeOf(Type type);

}  // namespace tilesim::onnx_import
