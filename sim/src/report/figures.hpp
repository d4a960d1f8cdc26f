#pragma once

#include <cstdint>
#include <string>

#include <fmt/format.h>

// How summaries print numbers.
namespace tilesim {

inline constexpr int kSummaryFormat = 1;
inline constexpr std::size_t kMostValuesShown = 64;

inline double ratio(std::uint64_t part, double whole) {
  return whole == 0 ? 0 : static_cast<double>(part) / whole;
}

inline std::string_view labelName(bool identicalSeeds) {
  return identicalSeeds ? "IdenticalSeeds" : "DifferingSeeds";
}

/// 1,472
inline std::string grouped(std::uint64_t number) {
  return fmt::to_string(fmt::group_digits(number));
}

inline std::string percent(double share) { return fmt::format("{:.1f}%", 100 * share); }

inline std::string percent(std::uint64_t part, std::uint64_t whole) {
  return percent(ratio(part, static_cast<double>(whole)));
}

}  // namespace tilesim
