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
#include "tilesim/sim/graph.hpp"
#include "tilesim/sim/tensor_type.hpp"
#include "tilesim/sim/values.hpp"

// A vertex's state as a user describes it, and the buffers and structs that it leads to.
namespace tilesim {

/// "x" or "x[2:7]": a tile's part of a buffer, or some of its elements. Or the name of a struct.
struct BufferPart {
  std::string buffer;
  std::size_t begin = 0;
  std::optional<std::size_t> end;
  /// "x[*]": the field is repeated for each row.
  bool eachRow = false;
};

struct BufferField {
  Layout layout;
  BufferPart part;
};

/// The number of elements in a part, which can differ from tile to tile; or of fields in a struct.
struct CountField {
  Type type;
  BufferPart part;
};

struct NumberField {
  Type type;
  Scalar value;
  std::optional<std::string> note;  // If the type cannot hold it.
};

/// Poplar's `VectorList` in the layout DELTANELEMENTS: a base, a count, and the address of a table.
struct VectorListField {
  BufferPart part;
  unsigned alignment;  // Of each row. Zero for that of an element.
};

/// A word of that table: a row's offset from the base, and its length.
struct DeltaField {
  BufferPart part;
  unsigned alignment;
};

using StateField = std::variant<BufferField, CountField, NumberField, VectorListField, DeltaField>;

/// Fields in order: "ptr:in,span:out,f32:1.25,u16:7".
std::vector<StateField> parseState(std::string_view text);

/// Null for a number.
const BufferPart* partOf(const StateField& field);

/// Memory that is laid out like a state, and that other fields can point at.
struct StateStruct {
  std::string name;
  std::vector<StateField> fields;
  std::optional<Address> address;
  /// It is the table of a list, and the user did not name it.
  bool isImplied = false;
};

struct CodeletBuffer {
  std::string name;
  TensorType declared;
  /// Without them it starts as zeros.
  std::shared_ptr<const HostArray> contents;
  /// Whether the caller wants it afterwards. If it also has no contents, it is the codelet's
  /// output, and is to be written in full.
  bool isResult = false;
  /// On every tile. Otherwise the compiler chooses.
  std::optional<Address> address;
  bool isReadOnly = false;
  /// Unless it is zero, the rows are not along the last dimension: there are two, and the first is
  /// a multiple of this many elements.
  std::size_t halvingGrain = 0;

  /// Nothing says which buffers a codelet writes, so as a rule it may write them all.
  Access access() const {
    if (isReadOnly) return Access::Input;
    return isResult && !contents ? Access::Output : Access::InOut;
  }
};

/// The index of the buffer with that name, or an `Error` that lists the near ones.
std::size_t findBuffer(std::span<const CodeletBuffer> buffers, std::string_view name);

struct VertexState {
  std::vector<StateField> fields;
  std::vector<StateStruct> structs;

  /// Null if there is none of that name.
  const StateStruct* findStruct(std::string_view name) const;
  /// Its own, and then those of its structs.
  std::vector<StateField> allFields() const;
};

/// Checks the names, and adds a struct for the table of each list that the compiler does not make.
/// The functions below take the result.
VertexState resolveState(const VertexState& state, std::span<const CodeletBuffer> buffers);

/// A field is named after its buffer where it can be, and otherwise by its place: "field3".
std::vector<Field> declareFields(const VertexState& state, std::span<const CodeletBuffer> buffers);

/// "vertex", "multi" or "supervisor".
std::string_view nameOf(VertexKind kind);

/// What each tile has of one buffer or struct, from tile 0. Each is of rank 1, and unbroken.
using TileParts = std::vector<Tensor>;

/// Fills in the fields of the vertices, of which the nth is on tile n, and lays out the structs on
/// those tiles. The codelet's fields are those of `declareFields`. Returns the structs' bytes.
std::vector<TileParts> bindState(Graph& graph, const Codelet& codelet,
                                 std::span<const VertexRef> vertices, const VertexState& state,
                                 std::span<const CodeletBuffer> buffers,
                                 std::span<const TileParts> parts);

}  // namespace tilesim
