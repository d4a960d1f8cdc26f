#pragma once

#include <concepts>
#include <cstdint>
#include <limits>
#include <map>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "support/shape.hpp"
#include "tilesim/sim/values.hpp"

namespace tilesim {

/// The value of an option. The command line gives text, which is parsed once its kind is known.
/// Python and ONNX give numbers and lists, which are taken as they are.
class Setting {
 public:
  using List = std::vector<Setting>;

  Setting(const char* text) : value_(std::string(text)) {}
  Setting(std::string text) : value_(std::move(text)) {}
  Setting(Type type) : value_(std::string(nameOf(type))) {}
  Setting(std::same_as<bool> auto truth) : value_(truth) {}
  Setting(std::signed_integral auto number) : value_(std::int64_t{number}) {}
  Setting(std::uint64_t number) : value_(number) {}
  Setting(double number) : value_(number) {}
  Setting(List items) : value_(std::move(items)) {}

  bool isText() const { return std::holds_alternative<std::string>(value_); }
  /// As a user would type it.
  std::string text() const;

  // These throw an `Error` that quotes a value of another kind.
  bool truth() const;
  std::uint64_t whole(std::uint64_t min = 0,
                      std::uint64_t max = std::numeric_limits<std::uint64_t>::max()) const;
  double real() const;
  /// A real, or an integer with all of its 64 bits.
  Scalar scalar() const;
  Type type() const;
  Shape shape() const;
  /// Text is split at its commas, and a number is a list of one.
  List items() const;

 private:
  std::variant<std::string, bool, std::int64_t, std::uint64_t, double, List> value_;
};

/// By the names of their options: {{"keep", 0.8}}.
using Settings = std::map<std::string, Setting, std::less<>>;

/// The front end that a message is for. Each has its own way to write an option.
enum class Dialect : std::uint8_t { CommandLine, Python };

/// "--random-bits", or "random_bits".
std::string optionName(Dialect dialect, std::string_view option);
/// As it is given: "--round sx" or "round='sx'"; without a value, "--round" or "round=".
std::string spell(Dialect dialect, std::string_view option, std::string_view value = "");

}  // namespace tilesim
