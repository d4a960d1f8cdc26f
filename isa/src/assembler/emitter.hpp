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

  /// `isCode` matters only for a section that is new.
  void selectSection(std::string_view name, bool isCode);
  void label(std::string_view name);
  /// Pads code with `nop`, and data with `padding`.
  void align(std::int64_t alignment, std::int64_t padding);

  void openBundle();
  void closeBundle();
  std::optional<Origin> unclosedBundle() const { return bundleOrigin_; }
  /// Those of one statement.
  void instructions(std::vector<WrittenInstruction> instructions);

  void integer(const Expression& value, unsigned bytes);
  void fill(std::int64_t count, std::int64_t byte);

 private:
  void append(std::vector<WrittenInstruction> bundle);
  void grow(std::int64_t bytes);
  void requireOutsideBundle(std::string_view what) const;

  Object& object_;
  Scope& scope_;
  std::map<std::string, Section*, std::less<>> sections_;
  Section* section_ = nullptr;
  std::uint32_t codeBytes_ = 0;
  std::uint32_t dataBytes_ = 0;

  std::optional<Origin> bundleOrigin_;
  std::vector<WrittenInstruction> bundle_;
};

}  // namespace tilesim::assembly
