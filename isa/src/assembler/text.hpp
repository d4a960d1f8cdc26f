#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "assembler/diagnostics.hpp"

/// Scanning of ASCII text. Unlike <cctype>, none of it depends on the locale.
namespace tilesim::assembly {

constexpr bool isSpace(char c) { return c == ' ' || c == '\t' || c == '\f' || c == '\v'; }
constexpr bool isDigit(char c) { return c >= '0' && c <= '9'; }
constexpr bool isLetter(char c) { return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z'); }
constexpr bool isWordCharacter(char c) { return isLetter(c) || isDigit(c) || c == '_'; }
constexpr bool isNameCharacter(char c) { return isWordCharacter(c) || c == '.'; }
constexpr bool isSymbolCharacter(char c) { return isNameCharacter(c) || c == '$'; }

std::string_view trim(std::string_view text);
std::string lowerCase(std::string_view text);
bool equalIgnoringCase(std::string_view a, std::string_view b);

/// The length, with its quotes, of the string that starts `text`. An open one ends with its line.
std::size_t quotedLength(std::string_view text);

/// What a letter means after a backslash, in a string or a character constant.
char escaped(char letter);

/// The characters that a quoted string stands for. Several in a row are joined.
std::string parseString(std::string_view text);

/// The trimmed pieces between the commas outside strings. None if the text is blank.
std::vector<std::string_view> splitAtCommas(std::string_view text);

/// The text, which must be exactly one name. In quotes, a name may have any characters.
std::string_view parseName(std::string_view text);

/// With escapes for the control characters, which a terminal would act on.
std::string printable(std::string_view text);

/// A user's text inside a message: in quotes, printable, and cut short if it is long.
std::string quote(std::string_view text);

/// A directive's operands. Those that are left out are blank.
template <std::size_t Most>
std::array<std::string_view, Most> splitOperands(std::string_view text, std::string_view usage,
                                                 std::size_t least = 1) {
  const std::vector<std::string_view> given = splitAtCommas(text);
  if (given.size() < least || given.size() > Most)
    fail("expected '{}', not {}", usage, quote(text));
  std::array<std::string_view, Most> operands;
  std::ranges::copy(given, operands.begin());
  return operands;
}

/// "1 slot", "2 slots"
std::string countOf(std::uint64_t count, std::string_view noun);

/// Takes tokens off the front of a text, skipping the spaces before them.
class Cursor {
 public:
  explicit Cursor(std::string_view text) : rest_(trim(text)) {}

  bool atEnd() const { return rest_.empty(); }
  std::string_view rest() const { return rest_; }
  bool startsWith(bool (*test)(char)) const { return !atEnd() && test(rest_.front()); }

  std::string_view take(std::size_t length) {
    const std::string_view token = rest_.substr(0, length);
    rest_.remove_prefix(token.size());
    while (startsWith(isSpace)) rest_.remove_prefix(1);
    return token;
  }

  std::string_view takeWhile(bool (*test)(char)) {
    std::size_t length = 0;
    while (length < rest_.size() && test(rest_[length])) ++length;
    return take(length);
  }

  bool accept(std::string_view token) {
    if (!rest_.starts_with(token)) return false;
    take(token.size());
    return true;
  }

  void expectEnd() const;

 private:
  std::string_view rest_;
};

}  // namespace tilesim::assembly
