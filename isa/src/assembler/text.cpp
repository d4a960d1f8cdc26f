#include "assembler/text.hpp"

#include <algorithm>

namespace tilesim::assembly {
namespace {

char lower(char c) { return c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c; }

/// Takes what follows a backslash in a string off the front of `text`. As in the GNU assembler, a
/// code has up to three octal digits or any number of hexadecimal ones, and its low byte counts.
char takeEscape(std::string_view& text) {
  const bool isHex = lower(text.front()) == 'x';
  if (!isHex && !isDigit(text.front())) {
    const char letter = text.front();
    text.remove_prefix(1);
    return letter == 'v' ? '\v' : escaped(letter);
  }
  if (isHex) text.remove_prefix(1);
  const std::string_view digits = isHex ? "0123456789abcdef" : "0123456789";
  std::size_t code = 0;
  for (unsigned count = 0; !text.empty() && (isHex || count < 3); ++count) {
    const std::size_t digit = digits.find(lower(text.front()));
    if (digit == std::string_view::npos) break;
    code = code * (isHex ? 16 : 8) + digit;
    text.remove_prefix(1);
  }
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

char escaped(char letter) {
  constexpr std::string_view kLetters = "btnfr";
  constexpr std::string_view kMeanings = "\b\t\n\f\r";
  const std::size_t at = kLetters.find(letter);
  return at == std::string_view::npos ? letter : kMeanings[at];
}

std::string parseString(std::string_view text) {
  if (!text.starts_with('"')) fail("expected a string in double quotes, not {}", quote(text));
  std::string result;
  std::string_view rest = text;
  while (rest.starts_with('"')) {
    rest.remove_prefix(1);
    while (!rest.starts_with('"')) {
      if (rest.size() < 2) fail("the string {} has no closing quote", quote(text));
      const char c = rest.front();
      rest.remove_prefix(1);
      result += c == '\\' ? takeEscape(rest) : c;
    }
    rest = trim(rest.substr(1));
  }
  Cursor(rest).expectEnd();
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
  const bool isQuoted =
      text.size() > 2 && text.starts_with('"') && text.find('"', 1) == text.size() - 1;
  const std::string_view name = isQuoted ? text.substr(1, text.size() - 2) : text;
  if (name == "." || isDigit(name.front()) || printable(name) != name ||
      (!isQuoted && !std::ranges::all_of(name, isSymbolCharacter))) {
    fail("{} is not a valid name", quote(text));
  }
  return name;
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
