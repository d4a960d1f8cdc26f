#include "ir/onnx/element_types.hpp"

#include <algorithm>
#include <array>

#include <fmt/core.h>

#include "tilesim/isa/error.hpp"

namespace tilesim::onnx_import {
namespace {

struct KnownType {
  std::string_view name;
  std::optional<Type> host = std::nullopt;
  bool isCodes = false;
};

// In the order of TensorProto.DataType.
constexpr auto kTypes = std::to_array<KnownType>({
    {"an undefined type"},
    {"float32", Type::Float},
    {"uint8", Type::UInt8},
    {"int8", Type::Int8},
    {"uint16", Type::UInt16},
    {"int16", Type::Int16},
    {"int32", Type::Int32},
    {"int64", Type::Int64},
    {"string"},
    {"bool", Type::Bool},
    {"float16", Type::Half},
    {"float64"},
    {"uint32", Type::UInt32},
    {"uint64"},
    {"complex64"},
    {"complex128"},
    {"bfloat16", Type::UInt16, true},
    {"float8_e4m3fn", Type::UInt8, true},
    {"float8_e4m3fnuz", Type::UInt8, true},
    {"float8_e5m2", Type::UInt8, true},
    {"float8_e5m2fnuz", Type::UInt8, true},
    {"uint4"},
    {"int4"},
    {"float4_e2m1fn"},
    {"float8_e8m0fnu"},
});

KnownType lookUp(ElementType type) {
  const auto number = static_cast<std::size_t>(type);
  return number < kTypes.size() ? kTypes[number] : KnownType();
}

}  // namespace

std::string nameOf(ElementType type) {
  const std::string_view name = lookUp(type).name;
  return name.empty() ? fmt::format("type {}", static_cast<int>(type)) : std::string(name);
}

Type hostType(ElementType type) {
  if (const std::optional<Type> host = lookUp(type).host) return *host;
  throw Error(fmt::format("{} is not supported", nameOf(type)));
}

Type constantType(ElementType type) {
  return type == ElementType::Double ? Type::UInt64 : hostType(type);
}

bool canBeConstant(ElementType type) {
  return type == ElementType::Double || lookUp(type).host.has_value();
}

Type chipType(ElementType type) {
  if (type == ElementType::Double) return Type::Float;
  return type == ElementType::Int64 ? Type::Int32 : hostType(type);
}

std::optional<std::string> formatOf(ElementType type) {
  return lookUp(type).isCodes ? std::optional(nameOf(type)) : std::nullopt;
}

ElementType elementTypeOf(Type type) {
  return static_cast<ElementType>(std::ranges::find(kTypes, type, &KnownType::host) -
                                  kTypes.begin());
}

}  // namespace tilesim::onnx_import
