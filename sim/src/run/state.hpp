#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "tilesim/codelets/codelet.hpp"
#include "tilesim/sim/values.hpp"

namespace tilesim {

/// "x" or "x[2:7]": a tile's part of a buffer, or some of its elements.
struct BufferPart {
  std::string buffer;
  std::size_t begin = 0;
  std::optional<std::size_t> end;
};

struct BufferField {
  Layout layout;
  BufferPart part;
};

/// The number of elements in a part, which can differ from tile to tile.
struct CountField {
  Type type;
  BufferPart part;
};

struct NumberField {
  Type type;
  Scalar value;
  std::optional<std::string> note;  // If the type cannot hold it.
};

using StateField = std::variant<BufferField, CountField, NumberField>;

/// A vertex's fields in order: "ptr:in,span:out,f32:1.25,u16:7".
std::vector<StateField> parseState(std::string_view text);

}  // namespace tilesim
