#include "tilesim/golden/array.hpp"

#include <cstring>
#include <functional>
#include <memory>
#include <numeric>
#include <utility>

#include <sys/mman.h>

#include "format.hpp"
#include "rounding.hpp"

namespace tilesim::golden {
namespace {

static_assert(std::endian::native == std::endian::little, "elements are kept as the chip has them");

/// Faulting a large array in a small page at a time takes as long as an operation on it.
std::vector<std::byte> zeroBytes(std::size_t count) {
  constexpr std::size_t kHugePage = std::size_t{2} << 20;
  std::vector<std::byte> bytes;
  bytes.reserve(count);
  void* first = bytes.data();
  if (std::size_t rest = count; std::align(kHugePage, kHugePage, first, rest) != nullptr)
    madvise(first, rest, MADV_HUGEPAGE);
  bytes.resize(count);
  return bytes;
}

/// Calls `use` with an unsigned integer that is as wide as the type.
auto withWordOf(Type type, const auto& use) {
  switch (sizeOf(type)) {
    case 1: return use(std::uint8_t{});
    case 2: return use(std::uint16_t{});
    case 4: return use(std::uint32_t{});
    default: return use(std::uint64_t{});
  }
}

}  // namespace

unsigned sizeOf(Type type) {
  switch (type) {
    case Type::Int64:
    case Type::UInt64: return 8;
    case Type::Int32:
    case Type::UInt32:
    case Type::Float: return 4;
    case Type::Int16:
    case Type::UInt16:
    case Type::Half: return 2;
    default: return 1;
  }
}

Array::Array(Type type, Shape shape, std::uint8_t metadata)
    : type_(type),
      shape_(std::move(shape)),
      metadata_(metadata),
      bytes_(zeroBytes(std::reduce(shape_.begin(), shape_.end(), std::size_t{sizeOf(type)},
                                   std::multiplies{}))) {}

std::uint64_t Array::bits(std::size_t index) const {
  return withWordOf(type_, [&](auto word) -> std::uint64_t {
    std::memcpy(&word, &bytes_.at(index * sizeof word), sizeof word);
    return word;
  });
}

void Array::setBits(std::size_t index, std::uint64_t bits) {
  withWordOf(type_, [&](auto word) {
    word = static_cast<decltype(word)>(bits);
    std::memcpy(&bytes_.at(index * sizeof word), &word, sizeof word);
  });
}

double Array::value(std::size_t index) const {
  const std::uint64_t code = bits(index);
  if (type_ == Type::Float)
    return flushSubnormal(std::bit_cast<float>(static_cast<std::uint32_t>(code)));
  if (isReal(type_)) {
    return flushSubnormal(formatOf(type_, metadata_).decode(static_cast<std::uint32_t>(code)));
  }
  if (!isSigned(type_)) return static_cast<double>(code);
  const unsigned unused = 64 - 8 * sizeOf(type_);
  return static_cast<double>(static_cast<std::int64_t>(code << unused) >> unused);
}

void Array::setValue(std::size_t index, double value) {
  if (type_ == Type::Float && !std::isnan(value)) {
    setBits(index, std::bit_cast<std::uint32_t>(static_cast<float>(value)));
  } else if (isReal(type_)) {
    setBits(index, formatOf(type_, metadata_).encode(value));
  } else {
    setBits(index,
            value < 0 ? -static_cast<std::uint64_t>(-value) : static_cast<std::uint64_t>(value));
  }
}

}  // namespace tilesim::golden
