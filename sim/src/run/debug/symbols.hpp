#pragma once

#include <map>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/named_registers.hpp"
#include "run/plan.hpp"
#include "support/text.hpp"
#include "tilesim/isa/aliases.hpp"
#include "tilesim/traces/source_text.hpp"

namespace tilesim::debug {

/// Bytes that lie side by side on a tile.
struct Stretch {
  TileAddress start;
  std::size_t offset;  // In whatever they are a part of.
  std::size_t bytes;
};

/// A codelet's buffer or struct, or an input or output of a model.
struct NamedBuffer {
  std::string name;
  Type type;
  Shape shape;
  std::vector<Stretch> stretches;  // By offset.
  /// Each stretch is then the whole of it.
  bool isCopiedToEachTile = false;

  /// Where some of its bytes are, as that tile sees them. The offsets count from `first`.
  std::vector<Stretch> locate(std::size_t first, std::size_t bytes, TileId tile) const;
};

/// What the user may call things: labels, source lines, registers, their aliases, and buffers.
class Symbols {
 public:
  /// The code must outlive it.
  Symbols(const Job& job, Plan& plan, const Code& code, const SourceFinder& findSource);

  const Program& program() const { return code_.program(); }
  const Bundle* bundleAt(Address address) const { return code_.at(address).bundle; }
  const SourceText& source() const { return source_; }
  std::span<const NamedBuffer> buffers() const { return buffers_; }
  const NamedBuffer* findBuffer(std::string_view name) const;
  std::span<const NamedRegister> registers(ContextKind context) const {
    return context == ContextKind::Worker ? workerRegisters_ : supervisorRegisters_;
  }
  std::span<const NamedRegister> weights() const {
    return {findRegister(workerRegisters_, "$CWEI[0]"), kWeightRegisters};
  }

  /// Whether a job's own work can start there, and not its dispatch, seeding or copies.
  bool canStartWork(const Bundle& bundle) const;

  /// A built-in file may be in the program several times. The user's own label hides the library's.
  std::vector<Address> findLabel(std::string_view name) const;
  Names labelNames() const;
  /// By its whole name, or by the end of its path.
  std::uint32_t findFile(std::string_view name) const;
  /// Of that line or, if it has no code, of the next that has.
  std::vector<Address> findLine(SourceLocation line) const;

  /// Those of `.alias`, and the preprocessor's macros that stand for registers, at that bundle.
  Aliases aliasesAt(Address pc) const;
  /// "w[4]" or "update+8", or else empty.
  std::string nameOf(TileAddress place) const;

 private:
  /// `#define NAME m3`, from its line up to any `#undef`.
  struct Macro {
    std::string name;
    std::string text;
    SourceLocation start;
    std::uint32_t endLine = UINT32_MAX;
  };

  void addBuffers(const Job& job, Plan& plan);
  void addMacros(std::uint32_t file);

  const Code& code_;
  SourceText source_;
  AliasTable aliases_;
  std::vector<Macro> macros_;
  std::vector<NamedBuffer> buffers_;
  std::vector<NamedRegister> workerRegisters_;
  std::vector<NamedRegister> supervisorRegisters_;
  std::optional<Address> entry_;  // Of the user's own codelet.
  std::span<const SymbolTable> ownLabels_;
};

}  // namespace tilesim::debug
