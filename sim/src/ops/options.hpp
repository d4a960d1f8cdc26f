#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <span>
#include <string>
#include <string_view>

#include "support/parse.hpp"
#include "tilesim/sim/tensor.hpp"
#include "tilesim/sim/values.hpp"

namespace tilesim {

enum class OptionKind : std::uint8_t {
  Real,
  Scalar,  // A real, or an integer with all of its 64 bits.
  Type,
  Extents,  // A shape.
  Word,     // Any text, which the operation reads with `parse`.
  Switch,   // On the command line it has no value; in `Settings`, "true" or "false".
};

/// A setting of one operation, such as dropout's `--keep`.
struct Option {
  std::string_view name;
  OptionKind kind;
  /// As a user would type it. Where it is empty, the operation may work one out: see `has`.
  std::string_view defaultValue;
  std::string_view help;
  /// The tiles hold it in the type of the operand, which may be too narrow for it.
  bool hasOperandType = false;
};

/// Options by name, as a user would type them: {{"keep", "0.8"}}.
using Settings = std::map<std::string, std::string, std::less<>>;

/// An operation's settings, checked and with the defaults filled in.
class OptionValues {
 public:
  OptionValues() = default;
  /// Refuses an unknown name, and text that is not of its option's kind.
  OptionValues(std::span<const Option> options, const Settings& given);

  const Settings& settings() const { return settings_; }
  bool has(std::string_view name) const { return settings_.contains(name); }

  /// Asking for an option that has no value is an `Error`, which tells the user to give one.
  double real(std::string_view name) const;
  Scalar scalar(std::string_view name) const;
  Type type(std::string_view name) const;
  Shape shape(std::string_view name) const;
  template <typename Value>
  Value parse(std::string_view name, Value (*parser)(std::string_view)) const {
    const std::string& text = textOf(name);
    return inContext("--" + std::string(name), [&] { return parser(text); });
  }

  /// A switch that was not given is off.
  bool isOn(std::string_view name) const { return has(name) && parse(name, parseBool); }

 private:
  const std::string& textOf(std::string_view name) const;

  Settings settings_;
};

}  // namespace tilesim
