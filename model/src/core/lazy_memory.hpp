#pragma once

#include <cstddef>

namespace tilesim {

/// Zeroed host memory that costs nothing until it is touched. It starts on a huge page.
class LazyMemory {
 public:
  static constexpr std::size_t kHugePage = std::size_t{2} << 20;

  explicit LazyMemory(std::size_t bytes);
  LazyMemory(const LazyMemory&) = delete;
  LazyMemory& operator=(const LazyMemory&) = delete;
  ~LazyMemory();

  std::byte* data() const { return data_; }
  std::size_t size() const { return size_; }

  /// Asks for huge pages where [begin, end) covers at least half of one.
  void expectDenseUse(std::size_t begin, std::size_t end);

 private:
  std::size_t size_;
  void* mapping_;
  std::byte* data_;
};

}  // namespace tilesim
