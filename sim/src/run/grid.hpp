#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

namespace tilesim {

struct GridAxis {
  std::string name;
  std::vector<std::string> values;
};

/// "NAME=A,B,C". The list splits on ';' if it has one, and "2..4" stands for 2, 3 and 4.
GridAxis parseAxis(std::string_view text);

/// Every combination of some values. The last axis changes fastest.
class SweepGrid {
 public:
  static constexpr std::size_t kMaxPoints = 100'000;

  void add(GridAxis axis);

  const std::vector<GridAxis>& axes() const { return axes_; }
  std::size_t size() const { return size_; }
  /// A value from each axis.
  std::vector<std::string> point(std::size_t index) const;

 private:
  std::vector<GridAxis> axes_;
  std::size_t size_ = 1;
};

}  // namespace tilesim
