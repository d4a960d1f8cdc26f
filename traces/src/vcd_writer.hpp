#pragma once

#include <cstdint>
#include <iosfwd>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace tilesim {

/// The Value Change Dump format of IEEE 1364, with GTKWave's string variables. It writes a value
/// only when it differs from the last.
class VcdWriter {
 public:
  enum class Variable : std::uint32_t {};

  VcdWriter(std::ostream& out, std::string_view version);

  // Declarations come first. Names must be plain words.
  void beginScope(std::string_view name);
  void endScope();
  Variable addBits(std::string_view name, unsigned width);
  Variable addReal(std::string_view name);
  Variable addText(std::string_view name);
  void endDeclarations();

  /// Later values belong to this time, or to the last one if that was later.
  void advanceTo(std::uint64_t picoseconds);
  void setBits(Variable variable, std::uint64_t value);
  void setReal(Variable variable, float value);
  void setText(Variable variable, std::string_view text);

  /// Ends the dump at the current time.
  void finish();

 private:
  struct Declared {
    std::string identifier;
    unsigned width;
    std::string value;
    std::optional<std::uint64_t> number;  // The same, to spare formatting one that has not changed.
  };

  Variable add(std::string_view type, unsigned width, std::string_view name);
  bool changes(Variable variable, std::uint64_t number);
  void set(Variable variable, std::string value);
  void stampTime();

  std::ostream& out_;
  std::vector<Declared> variables_;
  std::uint64_t time_ = 0;
  bool isStamped_ = false;
};

}  // namespace tilesim
