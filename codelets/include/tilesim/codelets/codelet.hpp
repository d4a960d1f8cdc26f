#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "tilesim/isa/assembler.hpp"
#include "tilesim/isa/type.hpp"

namespace tilesim {

/// The widest store. Variables and vertex states are aligned to this many bytes.
inline constexpr unsigned kMaxAlignment = 8;
/// The widest load. Only a tensor field that asks for it is aligned to this many.
inline constexpr unsigned kQuadBytes = 16;
/// A kernel may load this many bytes past the end of any buffer, even an empty one.
inline constexpr unsigned kReadAheadBytes = 256;
/// The bytes at each worker's $mworker_base.
inline constexpr unsigned kWorkerScratchBytes = 128;
/// The bytes below it that `loadCodelet` gives to code which reads that register.
inline constexpr unsigned kWorkerStackBytes = 1024;
/// The bytes below a supervisor vertex's $sp.
inline constexpr unsigned kSupervisorStackBytes = 512;

enum class VertexKind : std::uint8_t {
  /// Runs on one worker, beside other such vertices. Its state is at $mvertex_base.
  Vertex,
  /// Runs on every worker, alone. Its state is at $mvertex_base.
  MultiVertex,
  /// Is called on the supervisor, alone, with its state at $m0. It may overwrite any register,
  /// waits for the workers that it starts, and returns with `br $lr`.
  SupervisorVertex,
};

enum class Access : std::uint8_t { Input, Output, InOut };

/// How the state refers to a tensor.
enum class Layout : std::uint8_t {
  Pointer,           // An address.
  Span,              // An address, then a count of elements.
  SpanList,          // A span of spans.
  ShortSpan,         // One word: an address in bits 19:0, and a count of elements above.
  ScaledPointer128,  // 16 bits: an address divided by 16. It needs that alignment.
};

/// The kernel sees the tensor's elements side by side, in row-major order, on its own tile. It
/// must write all of an output, and keep the bytes next to it.
struct TensorField {
  Access access = Access::Input;
  Type type = Type::Float;
  Layout layout = Layout::Pointer;
  unsigned alignment = kMaxAlignment;  // In bytes. It is never less than an element's size.
  /// Puts it in interleaved memory, in elements that no other such field shares: `ld128` needs the
  /// first, and two accesses in one instruction the second. A tile that is too full for both keeps
  /// only the second, or neither.
  bool ownElements = false;
  /// Puts it at the top of the lowest mebibyte, which `$CCCSLOAD` reaches, and wastes no memory.
  /// Where that is not interleaved memory, the vertex starts at its separation's fallback entry.
  bool wantsInterleaved = false;

  bool operator==(const TensorField&) const = default;
};

/// A number, or an array of them, that the host sets.
struct ScalarField {
  Type type = Type::UInt32;
  unsigned count = 1;

  bool operator==(const ScalarField&) const = default;
};

/// One word for each worker, which the compiler fills in: its `shareOf` a tensor field.
struct SharesField {
  std::string tensor;
  unsigned grain = 1;  // In elements, up to 256.

  bool operator==(const SharesField&) const = default;
};

/// A member of a vertex's state. The kernel knows its byte offset as the symbol `FIELD_<name>`.
struct Field {
  std::string name;
  std::variant<TensorField, ScalarField, SharesField> kind;

  bool operator==(const Field&) const = default;
};

/// Short ways to declare a field.
namespace field {
Field input(std::string name, Type type, Layout layout = Layout::Pointer,
            unsigned alignment = kMaxAlignment);
Field output(std::string name, Type type, Layout layout = Layout::Pointer,
             unsigned alignment = kMaxAlignment);
Field inOut(std::string name, Type type, Layout layout = Layout::Pointer,
            unsigned alignment = kMaxAlignment);
Field scalar(std::string name, Type type, unsigned count = 1);
Field shares(std::string name, std::string tensor, unsigned grain);
}  // namespace field

/// Asks for two tensor fields, read-ahead included, in different memory elements, so that one
/// instruction can access both.
struct Separation {
  std::string first;
  std::string second;
  /// The label where a vertex starts instead, if the allocator could not arrange it.
  std::string fallbackEntry;
};

/// An assembly kernel, and the declaration of its state.
///
/// Besides the `FIELD_` offsets and the source's own symbols, which select a variant, these are
/// predefined: `CTXT_WORKERS`, `TILE_MEMORY_BYTES` and `SHARE_LEFTOVER_SHIFT`. The source may
/// `.include` any built-in file.
struct Codelet {
  std::string name;  // "Dropout<float>"
  VertexKind kind = VertexKind::MultiVertex;
  Source source;
  std::string entry;  // A label, which need not be global.
  std::vector<Field> fields;
  std::optional<Separation> separation;
  /// More files to link. They see the same predefined symbols, and may hold the entry.
  std::vector<Source> linked;
  /// What each worker needs below $mworker_base, where compiled code keeps its stack: a multiple
  /// of 8 below 65,536. If it is not set there is none, unless `loadCodelet` sets it.
  std::optional<std::uint32_t> stackBytes = {};

  /// The index into `fields`, or an `Error` that lists them.
  std::size_t fieldIndex(std::string_view fieldName) const;
  /// Of a tensor field's elements.
  Type typeOf(std::string_view fieldName) const;

  /// Throws an `Error` if the declaration contradicts itself. The source is not read.
  void validate() const;
};

/// The fields as a naturally aligned C struct.
struct StateLayout {
  std::vector<std::uint32_t> offsets;  // In bytes, one for each field.
  std::uint32_t bytes = 0;
};

StateLayout stateLayout(const Codelet& codelet, unsigned workers);

inline constexpr unsigned kShareLeftoverShift = 24;

/// A worker's part of `elements`, where grain j goes to worker j mod `workers`: its whole grains in
/// the low bits, and above `kShareLeftoverShift` the elements of a last, partial grain.
/// `rpt` takes the word as it is, unless a worker can have more than 65,535 grains.
std::uint32_t shareOf(unsigned worker, unsigned workers, std::size_t elements, unsigned grain);

}  // namespace tilesim
