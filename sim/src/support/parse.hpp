#pragma once

#include <cstdint>
#include <limits>
#include <string_view>
#include <vector>

#include "support/shape.hpp"
#include "tilesim/isa/error.hpp"
#include "tilesim/sim/values.hpp"

// Values as people type them, whatever the locale. Spaces around a value do not matter. Each
// function throws an `Error` that quotes the text.
namespace tilesim {

std::string_view trim(std::string_view text);

/// For one of our own files, whose version is `given`.
Error unknownFormat(std::string_view given, int known);

/// Some Windows programs save text so. The `Error` says what to do.
void refuseUtf16(std::string_view text);

/// "true", "1", "on" or "yes", or their opposites.
bool parseBool(std::string_view text);

/// Decimal, or hexadecimal after 0x. A whole number may also be written as 1e6.
std::uint64_t parseUnsigned(std::string_view text, std::uint64_t min = 0,
                            std::uint64_t max = std::numeric_limits<std::uint64_t>::max());

/// Also "inf", "nan" and C's hexadecimal form, "0x1p-3".
double parseReal(std::string_view text);

/// A real, or an integer with all of its 64 bits.
Scalar parseScalar(std::string_view text);

Type parseTypeName(std::string_view text);

/// "8,128", "8x128", or as Python prints it: "(8, 128)". "()" is a single element.
Shape parseShape(std::string_view text);

/// Whether it has a number like "1,000" or "1,024", whose comma was surely not meant to part items.
bool hasGroupedDigits(std::string_view text);

/// The items of "a,b", "[a, b]" or "(a,)".
std::vector<std::string_view> splitList(std::string_view text);

/// Both ends are included.
struct NumberRange {
  std::uint64_t first = 0;
  std::uint64_t last = 0;
};

/// "4-7", "4", or "4-", which runs up to `max`.
NumberRange parseRange(std::string_view text, std::uint64_t max);

/// Returns `action()`, and puts "`context`: " before the message of any `Error`.
template <typename Action>
decltype(auto) inContext(std::string_view context, Action action) {
  try {
    return action();
  } catch (const Error& error) {
    throw Error(std::string(context) + ": " + error.what());
  }
}

}  // namespace tilesim
