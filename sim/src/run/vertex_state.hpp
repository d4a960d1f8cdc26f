#pragma once

#include <cstddef>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "support/host_array.hpp"
#include "tilesim/codelets/codelet.hpp"
#include "tilesim/sim/tensor_type.hpp"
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

struct CodeletBuffer {
  std::string name;
  TensorType declared;
  /// Without them it starts as zeros.
  std::shared_ptr<const HostArray> contents;
  /// Whether the caller wants it afterwards. If it also has no contents, it is the codelet's
  /// output, and is to be written in full.
  bool isResult = false;
};

/// The index of the buffer with that name, or an `Error` that lists the near ones.
std::size_t findBuffer(std::span<const CodeletBuffer> buffers, std::string_view name);

/// A field is named after its buffer where it can be, and otherwise by its place: "field3".
std::vector<Field> declareFields(std::span<const StateField> state,
                                 std::span<const CodeletBuffer> buffers);

/// "vertex", "multi" or "supervisor".
std::string_view nameOf(VertexKind kind);

}  // namespace tilesim
