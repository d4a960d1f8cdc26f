#include "tilesim/isa/type.hpp"

#include <algorithm>
#include <array>
#include <locale>

namespace tilesim {
namespace {

struct TypeRow {
  std::string_view name;
  std::string_view poplarName;
  unsigned bytes;
};

// In the order of the enumeration.
constexpr std::array<TypeRow, 13> kRows = {{
    {"bool", "bool", 1},
    {"char", "char", 1},
    {"int8", "signed char", 1},
    {"uint8", "unsigned char", 1},
    {"int16", "short", 2},
    {"uint16", "unsigned short", 2},
    {"int32", "int", 4},
    {"uint32", "unsigned", 4},
    {"int64", "long long", 8},
    {"uint64", "unsigned long long", 8},
    {"float16", "half", 2},
    {"float32", "float", 4},
    {"quarter", "quarter", 1},
}};

constexpr auto kTypes = [] {
  std::array<Type, kRows.size()> types{};
  for (std::size_t i = 0; i < types.size(); ++i) types[i] = static_cast<Type>(i);
  return types;
}();

const TypeRow& rowOf(Type type) { return kRows.at(static_cast<std::size_t>(type)); }

}  // namespace

std::span<const Type> allTypes() { return kTypes; }

unsigned sizeOf(Type type) { return rowOf(type).bytes; }

bool isReal(Type type) {
  return type == Type::Half || type == Type::Float || type == Type::Quarter;
}

bool isSignedInteger(Type type) {
  return type == Type::Char || type == Type::Int8 || type == Type::Int16 || type == Type::Int32 ||
         type == Type::Int64;
}

std::string_view nameOf(Type type) { return rowOf(type).name; }

std::optional<Type> parseType(std::string_view name) {
  const auto is = [name](std::string_view known) {
    return std::ranges::equal(name, known, {},
                              [](char c) { return std::tolower(c, std::locale::classic()); });
  };
  for (const Type type : kTypes) {
    if (is(rowOf(type).name) || is(rowOf(type).poplarName)) return type;
  }
  return std::nullopt;
}

}  // namespace tilesim
