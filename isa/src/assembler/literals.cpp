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
Real parseMagnitude(std::string_view text) {
  const bool isHex = equalIgnoringCase(text.substr(0, 2), "0x");
  const std::string_view digits = text.substr(isHex ? 2 : 0);
  Real value = 0;
  const auto [end, error] =
      std::from_chars(digits.begin(), digits.end(), value,
                      isHex ? std::chars_format::hex : std::chars_format::general);
  if (error == std::errc::result_out_of_range) fail("{} is out of range", quote(text));
  // Without an exponent, a hexadecimal number is more likely meant as the bits.
  if (error != std::errc{} || end != text.end() || digits.starts_with('-') ||
      (isHex && text.find_first_of("pP") == std::string_view::npos)) {
    fail("{} is not a number", quote(text));
  }
  return value;
}

std::string significantDigits(std::string_view decimal) {
  std::string digits(decimal.substr(0, decimal.find_first_of("eE")));
  std::erase(digits, '.');
  digits.erase(0, digits.find_first_not_of('0'));
  digits.erase(digits.find_last_not_of('0') + 1);
  return digits;
}

/// The nearest double may be a tie between two halves where the number itself is not. So an inexact
/// double is moved to its neighbour on the number's side, if that makes its last bit odd.
HalfBits parseHalfMagnitude(std::string_view text) {
  if (text.find_first_of("xX") != std::string_view::npos)
    fail("write a half in decimal, not as {}", quote(text));
  const auto nearest = parseMagnitude<double>(text);
  auto bits = std::bit_cast<std::uint64_t>(nearest);
  if (std::isnormal(nearest) && bits % 2 == 0) {
    // No tie between halves has more digits than this.
    const std::string exact = significantDigits(fmt::format("{:.40e}", nearest));
    const std::string written = significantDigits(text);
    const bool isJustBelowPowerOfTen = exact == "1" && written.starts_with('9');
    if (written != exact) bits += written < exact || isJustBelowPowerOfTen ? -1 : 1;
  }
  const HalfBits half = nearestHalf(std::bit_cast<double>(bits));
  if (std::isinf(halfToFloat(half)) && !std::isinf(nearest))
    fail("{} is too large for a half", quote(text));
  return half;
}

/// The GNU assembler starts a real with 0 and a letter. But "0e2" is a number as it stands.
bool hasRealPrefix(std::string_view text) {
  if (text.size() < 3 || text[0] != '0' || !isLetter(text[1])) return false;
  if (text[1] == 'e' || text[1] == 'E') return text.find('.') != std::string_view::npos;
  return text[1] != 'x' && text[1] != 'X';
}

}  // namespace

std::size_t tokenLength(std::string_view text) {
  std::size_t length = Cursor(text).takeWhile(isSymbolCharacter).size();
  const std::string_view token = text.substr(0, length);
  const std::string_view rest = text.substr(length);
  if ((token.ends_with('e') || token.ends_with('E')) && isFractional(token) &&
      (rest.starts_with('-') || rest.starts_with('+'))) {
    for (++length; length < text.size() && isNameCharacter(text[length]);) ++length;
  }
  return length;
}

WideInteger parseInteger(std::string_view token, unsigned bits) {
  // C's suffixes come along with constants from shared headers.
  std::string_view digits = token.substr(0, token.find_last_not_of("uUlL") + 1);
  int base = digits.starts_with('0') ? 8 : 10;
  if (equalIgnoringCase(digits.substr(0, 2), "0x")) base = 16;
  if (equalIgnoringCase(digits.substr(0, 2), "0b")) base = 2;
  if (base == 16 || base == 2) digits.remove_prefix(2);

  const WideInteger largest = ~WideInteger{0} >> (128 - bits);
  WideInteger value = 0;
  const char* next = digits.begin();
  for (; next != digits.end(); ++next) {
    unsigned digit = 0;
    if (std::from_chars(next, next + 1, digit, base).ec != std::errc{}) break;
    if (__builtin_mul_overflow(value, base, &value) || value > largest - digit)
      fail("{} does not fit in {} bits", quote(token), bits);
    value += digit;
  }
  if (next == digits.end() && !digits.empty()) return value;
  if (isFractional(token)) {
    fail("{} is not an integer; write a half as 1.5h, and a float as its bits", quote(token));
  }
  fail("{} is not {} number", quote(token), base == 8 ? "an octal" : "a");
}

std::optional<HalfBits> halfLiteral(std::string_view token) {
  if (!token.ends_with('h') && !token.ends_with('H')) return std::nullopt;
  if (!isFractional(token) && !equalIgnoringCase(token, "infh")) return std::nullopt;
  return parseHalfMagnitude(token.substr(0, token.size() - 1));
}

std::uint64_t parseReal(std::string_view text, unsigned bytes) {
  Cursor cursor(text.substr(hasRealPrefix(text) ? 2 : 0));
  if (cursor.accept(":")) {
    std::string digits(cursor.rest());
    if (digits.size() < std::size_t{2} * bytes) digits.resize(std::size_t{2} * bytes, '0');
    return static_cast<std::uint64_t>(parseInteger("0x" + digits, 8 * bytes));
  }
  const std::uint64_t signBit = std::uint64_t{1} << (8 * bytes - 1);
  const std::uint64_t sign = cursor.accept("-") ? signBit : 0;
  if (sign == 0) cursor.accept("+");
  const std::string_view magnitude = cursor.rest();
  // Other assemblers give a NaN a fraction of all ones.
  const std::string name = lowerCase(magnitude);
  if (name == "nan" || name == "qnan") return sign | (signBit - 1);
  if (name == "snan")
    return sign | (signBit - 1 - (signBit >> (bytes == 2 ? 6 : bytes == 4 ? 9 : 12)));
  if (bytes == 2) return sign | parseHalfMagnitude(magnitude);
  if (bytes == 4) return sign | std::bit_cast<std::uint32_t>(parseMagnitude<float>(magnitude));
  return sign | std::bit_cast<std::uint64_t>(parseMagnitude<double>(magnitude));
}

}  // namespace tilesim::assembly
