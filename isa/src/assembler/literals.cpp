#include "assembler/literals.hpp"

#include <bit>
#include <charconv>
#include <cmath>

#include "assembler/diagnostics.hpp"
#include "assembler/text.hpp"

namespace tilesim::assembly {
namespace {

bool isFractional(std::string_view token) {
  return !token.empty() && isDigit(token.front()) &&
         token.find_first_of("xX") == std::string_view::npos &&
         token.find_first_of(".eE") != std::string_view::npos;
}

template <typename Real>
Real parseReal(std::string_view text) {
  Real value = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), value);
  if (error == std::errc::result_out_of_range) fail("{} is out of range", quote(text));
  if (error != std::errc{} || end != text.end()) fail("{} is not a number", quote(text));
  return value;
}

}  // namespace

std::size_t tokenLength(std::string_view text) {
  std::size_t length = Cursor(text).takeWhile(isNameCharacter).size();
  const std::string_view token = text.substr(0, length);
  const std::string_view rest = text.substr(length);
  if ((token.ends_with('e') || token.ends_with('E')) && isFractional(token) &&
      (rest.starts_with('-') || rest.starts_with('+'))) {
    for (++length; length < text.size() && isNameCharacter(text[length]);) ++length;
  }
  return length;
}

std::int64_t parseInteger(std::string_view token) {
  // C's suffixes come along with constants from shared headers.
  std::string_view digits = token.substr(0, token.find_last_not_of("uUlL") + 1);
  int base = digits.starts_with('0') ? 8 : 10;
  if (equalIgnoringCase(digits.substr(0, 2), "0x")) base = 16;
  if (equalIgnoringCase(digits.substr(0, 2), "0b")) base = 2;
  if (base == 16 || base == 2) digits.remove_prefix(2);

  std::uint64_t value = 0;
  const auto [end, error] = std::from_chars(digits.begin(), digits.end(), value, base);
  if (error == std::errc{} && end == digits.end()) return static_cast<std::int64_t>(value);
  if (error == std::errc::result_out_of_range) fail("{} does not fit in 64 bits", quote(token));
  if (isFractional(token)) {
    fail("{} is not an integer; write a half as 1.5h, and a float as its bits", quote(token));
  }
  fail("{} is not {} number", quote(token), base == 8 ? "an octal" : "a");
}

std::optional<HalfBits> halfLiteral(std::string_view token) {
  if (!token.ends_with('h') && !token.ends_with('H')) return std::nullopt;
  if (!isFractional(token) && !equalIgnoringCase(token, "infh")) return std::nullopt;
  const double value = parseReal<double>(token.substr(0, token.size() - 1));
  const HalfBits half = nearestHalf(value);
  if (std::isinf(halfToFloat(half)) && !std::isinf(value))
    fail("{} is too large for a half", quote(token));
  return half;
}

std::uint32_t parseFloat(std::string_view text) {
  return std::bit_cast<std::uint32_t>(parseReal<float>(text.substr(text.starts_with('+') ? 1 : 0)));
}

}  // namespace tilesim::assembly
