#pragma once

#include <cstddef>
#include <optional>
#include <vector>

#include "tilesim/sim/tensor.hpp"

// Which elements views have in common.
namespace tilesim {

/// A view, and a number for whoever accesses it.
struct Use {
  const Tensor* tensor;
  std::size_t user;
};

/// An element that `writer` writes and `other` uses as well.
struct Clash {
  std::size_t variable;
  std::size_t offset;
  std::size_t writer;
  std::size_t other;
};

/// The elements that one step writes.
class WriteSet {
 public:
  explicit WriteSet(const std::vector<Use>& writes);

  /// An element that is written twice, by two users or by one.
  std::optional<Clash> findDoubleWrite() const;

  /// An element of the view that another user writes. There must be no double write.
  std::optional<Clash> findOtherWriter(const Use& read) const;

 private:
  struct Write {
    std::size_t variable;
    Interval offsets;
    std::size_t user;
  };

  std::vector<Write> writes_;  // By variable and first offset.
};

/// Whether the view names an element more than once.
bool containsAliases(const Tensor& tensor);

/// Whether they have an element in common. `written` must not contain aliases.
bool overlap(const Tensor& written, const Tensor& read);

/// Whether the view names just one element, however many times.
bool isScalar(const Tensor& tensor);

}  // namespace tilesim
