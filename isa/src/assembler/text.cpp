#include "assembler/text.hpp"

#include <algorithm>
#include <charconv>

#include "assembler/diagnostics.hpp"

namespace tilesim::assembly {
namespace {

char lower(char c) { return c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c; }

/// Takes what follows a backslash in a string off the front of `text`.
char takeEscape(std::string_view& text) {
  constexpr std::string_view kLetters = "btnfr\"\\";
  constexpr std::string_view kMeanings = "\b\t\n\f\r\"\\";
  if (const std::size_t at = kLetters.find(text.front()); at != std::string_view::npos) {
    text.remove_prefix(1);
    return kMeanings[at];
  }
  const bool isHex = text.front() == 'x';
  const std::string_view digits = isHex ? text.substr(1, 2) : text.substr(0, 3);
  unsigned char code = 0;
  const auto [end, error] = std::from_chars(digits.begin(), digits.end(), code, isHex ? 16 : 8);
  if (error != std::errc{}) fail("unknown escape in a string, at {}", quote(text));
  text = {end, text.end()};
  return static_cast<char>(code);
}

}  // namespace

std::string_view trim(std::string_view text) {
  while (!text.empty() && isSpace(text.front())) text.remove_prefix(1);
  while (!text.empty() && isSpace(text.back())) text.remove_suffix(1);
  return text;
}

std::string lowerCase(std::string_view text) {
  std::string result(text);
  for (char& c : result) c = lower(c);
  return result;
}

bool equalIgnoringCase(std::string_view a, std::string_view b) {
  return std::ranges::equal(a, b, {}, lower, lower);
}

std::size_t quotedLength(std::string_view text) {
  for (std::size_t i = 1; i < text.size(); ++i) {
    if (text[i] == '"') return i + 1;
    if (text[i] == '\n') return i;
    if (text[i] == '\\' && !text.substr(i + 1).starts_with('\n')) ++i;
  }
  return text.size();
}

std::string parseString(std::string_view text) {
  if (!text.starts_with('"')) fail("expected a string in double quotes, not {}", quote(text));
  std::string result;
  std::string_view rest = text.substr(1);
  while (!rest.starts_with('"')) {
    if (rest.size() < 2) fail("the string {} has no closing quote", quote(text));
    const char c = rest.front();
    rest.remove_prefix(1);
    result += c == '\\' ? takeEscape(rest) : c;
  }
  Cursor(rest.substr(1)).expectEnd();
  return result;
}

std::vector<std::string_view> splitAtCommas(std::string_view text) {
  std::vector<std::string_view> pieces;
  if (trim(text).empty()) return pieces;
  pieces.reserve(kMaxOperands);
  std::size_t start = 0;
  for (std::size_t i = 0; i < text.size(); i += text[i] == '"' ? quotedLength(text.substr(i)) : 1) {
    if (text[i] != ',') continue;
    pieces.push_back(trim(text.substr(start, i - start)));
    start = i + 1;
  }
  pieces.push_back(trim(text.substr(start)));
  return pieces;
}

std::string_view parseName(std::string_view text) {
  if (text.empty()) fail("a name is missing");
  if (text == "." || isDigit(text.front()) || !std::ranges::all_of(text, isNameCharacter)) {
    fail("{} is not a valid name", quote(text));
  }
  return text;
}

std::string printable(std::string_view text) {
  std::string result;
  for (const char c : text) {
    const auto code = static_cast<unsigned char>(c);
    if ((code < ' ' && c != '\t') || code == 0x7F) {
      result += fmt::format("\\x{:02X}", code);
    } else {
      result += c;
    }
  }
  return result;
}

std::string quote(std::string_view text) {
  std::size_t length = 100;
  if (text.size() <= length) return fmt::format("'{}'", printable(text));
  while (length > 0 && (text[length] & 0xC0) == 0x80) --length;  // Not inside a UTF-8 character.
  return fmt::format("'{}...'", printable(text.substr(0, length)));
}

std::string countOf(std::uint64_t count, std::string_view noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

void Cursor::expectEnd() const {
  if (!atEnd()) fail("unexpected {}", quote(rest_));
}

}  // namespace tilesim::assembly
