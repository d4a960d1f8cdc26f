#include "verify/differences.hpp"

#include <cstring>

#include <fmt/core.h>

namespace tilesim {
namespace {

/// "1.5 (0x3e00)"
std::string describeElement(Type type, std::uint64_t bits) {
  HostArray element(type, {});
  element.setBits(0, bits);
  return fmt::format("{} (0x{:0{}x})", element.text(0), bits, 2 * sizeOf(type));
}

}  // namespace

Differences findDifferences(std::span<const std::byte> a, std::span<const std::byte> b,
                            std::size_t itemBytes) {
  Differences found;
  if (a.empty() || std::memcmp(a.data(), b.data(), a.size()) == 0) return found;
  for (std::size_t at = 0; at < a.size(); at += itemBytes) {
    if (std::memcmp(&a[at], &b[at], itemBytes) == 0) continue;
    if (found.count++ == 0) found.first = at / itemBytes;
  }
  return found;
}

std::optional<std::string> compareElements(const HostArray& actual,
                                           std::span<const std::byte> expected,
                                           std::string_view source) {
  const Type type = actual.type();
  const auto [first, count] = findDifferences(actual.bytes(), expected, sizeOf(type));
  if (count == 0) return std::nullopt;
  std::uint64_t wanted = 0;
  std::memcpy(&wanted, &expected[first * sizeOf(type)], sizeOf(type));
  return fmt::format("element {} is {}, and {} has {}; {} of {} elements differ", first,
                     describeElement(type, actual.bits(first)), source,
                     describeElement(type, wanted), count, actual.size());
}

}  // namespace tilesim
