#include "support/parse.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <memory>
#include <optional>

#include <fmt/core.h>

#include "support/shape.hpp"
#include "support/text.hpp"
#include "tilesim/isa/default_float_mode.hpp"

namespace tilesim {
namespace {

/// A number without the parts that `from_chars` does not take.
struct Numeral {
  explicit Numeral(std::string_view text) : digits(trim(text)) {
    isNegative = digits.starts_with('-');
    if (isNegative || digits.starts_with('+')) digits.remove_prefix(1);
    isHex = digits.starts_with("0x") || digits.starts_with("0X");
    if (isHex) digits.remove_prefix(2);
  }

  template <typename T, typename Format>
  std::optional<T> read(Format format) const {
    T value{};
    const char* const end = std::to_address(digits.end());
    const auto [stop, error] = std::from_chars(end - digits.size(), end, value, format);
    if (error != std::errc{} || stop != end || digits.starts_with('-')) return std::nullopt;
    return value;
  }

  /// Also "1e18". A long double holds every 64-bit integer.
  std::optional<std::uint64_t> wholeMagnitude() const {
    if (const auto whole = read<std::uint64_t>(isHex ? 16 : 10)) return whole;
    const DefaultFloatMode hostMode;
    const auto size = read<long double>(realFormat());
    if (!size || !(*size < 0x1p64L) || std::trunc(*size) != *size) return std::nullopt;
    return static_cast<std::uint64_t>(*size);
  }

  std::chars_format realFormat() const {
    return isHex ? std::chars_format::hex : std::chars_format::general;
  }

  std::optional<double> real() const {
    const DefaultFloatMode hostMode;
    const auto size = read<double>(realFormat());
    return size && isNegative ? -*size : size;
  }

  std::string_view digits;
  bool isNegative;
  bool isHex;
};

}  // namespace

std::string_view trim(std::string_view text) {
  constexpr std::string_view kSpace = " \t\r\n";
  text.remove_prefix(std::min(text.find_first_not_of(kSpace), text.size()));
  return text.substr(0, text.find_last_not_of(kSpace) + 1);
}

Error unknownFormat(std::string_view given, int known) {
  return Error(fmt::format("the format is {}, and only {} is known", given, known));
}

void refuseUtf16(std::string_view text) {
  if (text.starts_with("\xFF\xFE") || text.starts_with("\xFE\xFF")) {
    throw Error("it is in UTF-16; save it as UTF-8");
  }
}

bool parseBool(std::string_view text) {
  constexpr auto kNames =
      std::to_array<std::string_view>({"false", "true", "0", "1", "off", "on", "no", "yes"});
  return (&findNamed("truth value", trim(text), kNames, std::identity()) - kNames.data()) % 2 == 1;
}

std::uint64_t parseUnsigned(std::string_view text, std::uint64_t min, std::uint64_t max) {
  const Numeral numeral(text);
  const std::optional<std::uint64_t> value = numeral.wholeMagnitude();
  if (!value || numeral.isNegative || *value < min || *value > max) {
    throw Error(fmt::format("'{}' is not a whole number from {} to {}", text, min, max));
  }
  return *value;
}

double parseReal(std::string_view text) {
  const std::optional<double> value = Numeral(text).real();
  if (!value) throw Error(fmt::format("'{}' is not a number that float64 can hold", text));
  return *value;
}

Scalar parseScalar(std::string_view text) {
  const Numeral numeral(text);
  const std::optional<std::uint64_t> size = numeral.wholeMagnitude();
  if (size && !numeral.isNegative) return *size;
  // Only a real can be minus zero.
  if (size && *size > 0 && *size <= std::uint64_t{1} << 63)
    return static_cast<std::int64_t>(-*size);
  return parseReal(text);
}

Type parseTypeName(std::string_view text) {
  if (const std::optional<Type> type = parseType(trim(text))) return *type;
  if (lowerCase(text) == "float64" || lowerCase(text) == "double") {
    throw Error("the chip has no float64; use float32");
  }
  if (lowerCase(text) == "bfloat16") {
    throw Error("the chip has no bfloat16 type; quantise rounds to that format");
  }
  throw unknownName("type", text, namesOf(allTypes(), [](Type type) { return nameOf(type); }));
}

std::vector<std::string_view> splitList(std::string_view text) {
  text = trim(text);
  if ((text.starts_with('(') && text.ends_with(')')) ||
      (text.starts_with('[') && text.ends_with(']'))) {
    text = trim(text.substr(1, text.size() - 2));
  }
  std::vector<std::string_view> items;
  while (!text.empty()) {
    const std::size_t comma = std::min(text.find(','), text.size());
    items.push_back(trim(text.substr(0, comma)));
    text.remove_prefix(std::min(comma + 1, text.size()));
  }
  return items;
}

bool hasGroupedDigits(std::string_view text) {
  const auto isDigit = [&](std::size_t i) {
    return i < text.size() && text[i] >= '0' && text[i] <= '9';
  };
  for (std::size_t comma = text.find(",0"); comma != std::string_view::npos;
       comma = text.find(",0", comma + 1)) {
    if (isDigit(comma - 1) && isDigit(comma + 2) && isDigit(comma + 3) && !isDigit(comma + 4))
      return true;
  }
  return false;
}

Shape parseShape(std::string_view text) {
  if (trim(text).empty()) throw Error("the shape is missing; a single element has the shape ()");
  std::string list = lowerCase(text);
  std::ranges::replace(list, 'x', ',');
  Shape shape;
  for (const std::string_view extent : splitList(list)) {
    shape.push_back(parseUnsigned(extent));
  }
  countElements(shape);
  return shape;
}

NumberRange parseRange(std::string_view text, std::uint64_t max) {
  const std::size_t dash = text.find('-', 1);
  const std::uint64_t first = parseUnsigned(text.substr(0, dash), 0, max);
  if (dash == std::string_view::npos) return {first, first};
  const std::string_view last = trim(text.substr(dash + 1));
  return {first, last.empty() ? max : parseUnsigned(last, first, max)};
}

}  // namespace tilesim
