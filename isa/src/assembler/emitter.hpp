#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "assembler/object.hpp"

namespace tilesim::assembly {

/// Appends code and data to the sections of an object, and keeps the scope's `here` up to date.
class Emitter {
 public:
  Emitter(Object& object, Scope& scope) : object_(object), scope_(scope) {}

  /// `kind` matters only for a section that is new.
  void selectSection(std::string_view name, SectionKind kind, std::int64_t subsection = 0);
  void selectSubsection(std::int64_t subsection);
  void selectPreviousSection();
  void pushSection() { stack_.push_back(selection_); }
  void popSection();
  /// Selects a new unplaced section, whose labels count from `offset`.
  void startStructure(std::int64_t offset);
  /// Puts the subsections in order.
  void finish();

  void label(std::string_view name);
  void noteAlias(AliasTable::Definition alias) { object_.aliases.push_back(std::move(alias)); }
  /// Pads code with `nop`, and data with copies of `padding`, unless that takes over `mostBytes`.
  void align(std::int64_t alignment, Datum padding = {}, std::int64_t mostBytes = kMaxAlignment);
  /// `place` is an offset, or an address in the current section.
  void advanceTo(const Expression& place, const Expression& padding);

  void openBundle();
  void closeBundle();
  std::optional<Origin> unclosedBundle() const { return bundleOrigin_; }
  /// Those of one statement.
  void instructions(std::vector<WrittenInstruction> instructions);

  void data(const Datum& datum);
  void bytes(std::string_view text);
  bool dropsData() const { return section().kind == SectionKind::Unplaced; }

 private:
  struct Selection {
    Section* current = nullptr;
    Section* previous = nullptr;
  };

  Section& section() const { return *selection_.current; }
  void select(Selection selection);
  void pad(std::uint32_t bytes, Datum padding);
  void append(std::vector<WrittenInstruction> bundle);
  void grow(std::int64_t count, unsigned bytes);
  void requireOutsideBundle(std::string_view what) const;

  Object& object_;
  Scope& scope_;
  using Subsections = std::map<std::int64_t, Section*>;
  std::map<std::string, Subsections, std::less<>> sections_;
  std::vector<const Subsections*> order_;  // Of their first use.
  Selection selection_;
  std::vector<Selection> stack_;
  std::uint32_t codeBytes_ = 0;
  std::uint32_t dataBytes_ = 0;

  std::optional<Origin> bundleOrigin_;
  std::vector<WrittenInstruction> bundle_;
};

}  // namespace tilesim::assembly
