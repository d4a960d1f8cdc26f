#include "run/grid.hpp"

#include <algorithm>
#include <charconv>
#include <optional>

#include <fmt/core.h>

#include "support/parse.hpp"

namespace tilesim {
namespace {

[[noreturn]] void refuseSize() {
  throw Error(fmt::format("a sweep may have at most {} points", SweepGrid::kMaxPoints));
}

std::optional<std::int64_t> wholeNumber(std::string_view text) {
  std::int64_t number = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  if (end != text.data() + text.size() || error == std::errc::invalid_argument) return std::nullopt;
  if (error != std::errc()) refuseSize();
  return number;
}

void addValues(std::vector<std::string>& values, std::string_view item) {
  const std::size_t dots = item.find("..");
  const auto first =
      dots == std::string_view::npos ? std::nullopt : wholeNumber(item.substr(0, dots));
  const auto last = first ? wholeNumber(item.substr(dots + 2)) : std::nullopt;
  if (!last) {
    values.emplace_back(item);
    return;
  }
  if (*last < *first) throw Error(fmt::format("the range {} runs backwards", item));
  const std::uint64_t steps =
      static_cast<std::uint64_t>(*last) - static_cast<std::uint64_t>(*first);
  if (steps >= SweepGrid::kMaxPoints || values.size() > SweepGrid::kMaxPoints) refuseSize();
  for (std::uint64_t i = 0; i <= steps; ++i)
    values.push_back(std::to_string(*first + static_cast<std::int64_t>(i)));
}

}  // namespace

GridAxis parseAxis(std::string_view text) {
  const std::size_t equals = text.find('=');
  if (equals == std::string_view::npos) throw Error(fmt::format("'{}' is not NAME=A,B,C", text));
  GridAxis axis{std::string(trim(text.substr(0, equals)))};
  std::string_view list = text.substr(equals + 1);
  const char separator = list.find(';') == std::string_view::npos ? ',' : ';';
  while (!list.empty()) {
    const std::size_t end = std::min(list.find(separator), list.size());
    if (const std::string_view item = trim(list.substr(0, end)); !item.empty()) {
      addValues(axis.values, item);
    }
    list.remove_prefix(std::min(end + 1, list.size()));
  }
  if (axis.values.empty()) throw Error(fmt::format("{} has no values", axis.name));
  return axis;
}

void SweepGrid::add(GridAxis axis) {
  if (std::ranges::count(axes_, axis.name, &GridAxis::name) != 0) {
    throw Error(fmt::format("{} is given twice", axis.name));
  }
  if (size_ * axis.values.size() > kMaxPoints) refuseSize();
  size_ *= axis.values.size();
  axes_.push_back(std::move(axis));
}

std::vector<std::string> SweepGrid::point(std::size_t index) const {
  std::vector<std::string> values(axes_.size());
  for (std::size_t i = axes_.size(); i-- > 0; index /= axes_[i].values.size()) {
    values[i] = axes_[i].values[index % axes_[i].values.size()];
  }
  return values;
}

}  // namespace tilesim
