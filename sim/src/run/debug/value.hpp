#pragma once

#include <functional>
#include <variant>

#include "run/debug/symbols.hpp"

namespace tilesim::debug {

/// A way to read a few bytes.
struct LaneType {
  enum class Kind : std::uint8_t {
    Word,  // A main register: signed, but as likely to be an address or a mask.
    Bits,  // Any other register, or memory: a float beside a real number, and otherwise unsigned.
    Binary,
    Signed,
    Unsigned,
    Bool,
    Real,  // A half, a float, or the debugger's own double.
    Fp8,   // Whichever of the next two $FP_NFMT selects.
    F143,
    F152,
  };
  Kind kind = Kind::Bits;
  unsigned bytes = 4;

  bool operator==(const LaneType&) const = default;

  static LaneType of(Type type);
  /// "f16", "float16", "u8", "f143" and so on.
  static std::optional<LaneType> named(std::string_view name);

  bool isFloat() const { return kind >= Kind::Real; }
  std::string text(std::uint64_t bits) const;
};

using Quantity = std::variant<std::int64_t, double>;

Quantity decode(LaneType type, std::uint64_t bits);
/// A real number is rounded to nearest. An integer that does not fit is an `Error`.
std::uint64_t encode(LaneType type, Quantity quantity);

/// Where names are looked up: one context, at one moment.
struct Frame {
  TileId tile;
  ContextId context;
  Cycles cycle;
  /// The result lasts until the next call.
  std::function<Stepper&(TileId)> open;
};

/// Some lanes. They are read only when they are wanted, since a buffer may fill the chip.
struct Value {
  using Registers = std::span<const NamedRegister>;

  /// The bits of a result, or else where the lanes are.
  std::variant<std::uint64_t, Registers, TileAddress, const NamedBuffer*> storage;
  LaneType type;
  std::size_t count = 1;
  bool isList = false;
  std::size_t offset = 0;  // In bytes.

  static Value of(Quantity quantity);

  bool isResult() const { return std::holds_alternative<std::uint64_t>(storage); }
  bool isInMemory() const { return !isResult() && !std::holds_alternative<Registers>(storage); }
  std::size_t bytes() const { return count * type.bytes; }

  Value lane(std::size_t index) const;
  Value lanes(std::size_t first, std::size_t end) const;
  /// The same bytes as other lanes. A real result is rounded to them instead.
  Value as(LaneType other, const Frame& frame) const;

  /// Of one that is in memory.
  std::vector<Stretch> locate(TileId tile) const;
  std::vector<std::byte> read(const Frame& frame) const;
  /// Of a single lane.
  std::uint64_t bits(const Frame& frame) const;
  Quantity quantity(const Frame& frame) const { return decode(type, bits(frame)); }
  /// It must all be on that tile.
  void write(Stepper& tile, ContextId context, std::span<const std::byte> source) const;
};

/// "1.5", or "{1, 2}" for a list.
std::string describeLanes(LaneType type, std::span<const std::byte> bytes, bool isList);

/// What follows the slash of `print` or `x`: a count, and then gdb's letters or a type's name.
struct Format {
  explicit Format(std::string_view text = "");

  /// For lanes that would otherwise be of that type.
  LaneType applyTo(LaneType own) const;

  std::optional<std::size_t> count;
  std::optional<LaneType> type;
  char letter = 0;
  unsigned bytes = 0;
};

}  // namespace tilesim::debug
