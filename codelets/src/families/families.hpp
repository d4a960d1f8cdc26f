#pragma once

#include <vector>

#include "tilesim/codelets/builtins.hpp"

namespace tilesim {

// Each family declares its variants in a file of this folder, and is listed in builtins.cpp.

std::vector<Codelet> copyCodelets();
std::vector<Codelet> quantiseCodelets();
std::vector<Codelet> randomCodelets();
std::vector<Codelet> castCodelets();
std::vector<Codelet> elementwiseCodelets();
std::vector<Codelet> fillCodelets();
std::vector<Codelet> floatModeCodelets();
std::vector<Codelet> matmulCodelets();

/// For arrays with a word for each worker, on any target.
inline constexpr unsigned kMostWorkers = 8;

inline Type unsignedOfSize(unsigned bytes) {
  if (bytes <= 2) return bytes == 1 ? Type::UInt8 : Type::UInt16;
  return bytes == 4 ? Type::UInt32 : Type::UInt64;
}

/// The byte that gives a quarter tensor's format and scale.
inline Field metadataField(const char* name) {
  return field::input(name, Type::UInt8, Layout::Pointer, 1);
}

/// As it appears in a codelet's name.
inline std::string_view spell(Type type) {
  if (type == Type::Int32) return "int";
  if (type == Type::Half) return "half";
  return type == Type::Float ? "float" : nameOf(type);
}

}  // namespace tilesim
