#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <type_traits>
#include <utility>
#include <variant>
#include <vector>

#include "tilesim/isa/type.hpp"

namespace tilesim {

template <typename T>
concept Number = std::is_arithmetic_v<T>;

/// A number on the host, kept exactly: a 64-bit integer never passes through a double.
class Scalar {
 public:
  Scalar(std::floating_point auto value) : value_(static_cast<double>(value)) {}
  Scalar(std::signed_integral auto value) : value_(std::int64_t{value}) {}
  Scalar(std::unsigned_integral auto value) : value_(std::uint64_t{value}) {}

  /// The element's bits, zero-extended. Half and float round once, to nearest even. It is an
  /// `Error` if an integer type cannot hold the value exactly, and for quarter.
  std::uint64_t bitsAs(Type type) const;

 private:
  std::variant<double, std::int64_t, std::uint64_t> value_;
};

/// What a constant or a scalar field holds: one number for all of its elements, a number for each,
/// or the elements' own bytes.
class Values {
 public:
  Values(Number auto value) : Values(Scalar(value)) {}
  Values(Scalar value) : numbers_(1, value) {}
  Values(std::initializer_list<Scalar> values) : numbers_(values) {}
  template <Number T>
  Values(const std::vector<T>& values) : numbers_(values.begin(), values.end()) {}
  Values(std::vector<std::byte> bytes) : bytes_(std::move(bytes)) {}

  /// The bytes of `count` elements, or of one that stands for all. Any other amount is an `Error`.
  std::vector<std::byte> encode(Type type, std::size_t count) const;

 private:
  std::vector<Scalar> numbers_;
  std::vector<std::byte> bytes_;
};

}  // namespace tilesim
