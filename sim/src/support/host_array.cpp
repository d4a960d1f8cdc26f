#include "support/host_array.hpp"

#include <algorithm>
#include <bit>
#include <cstring>
#include <new>
#include <vector>

#include <fmt/format.h>
#include <sys/mman.h>

#include "tilesim/isa/half.hpp"

namespace tilesim {
namespace {

static_assert(std::endian::native == std::endian::little, "elements are kept as the chip has them");

/// Small enough to stay in the cache, and large enough to fill neighbouring tiles together.
constexpr std::size_t kPieceBytes = std::size_t{2} << 20;

/// Faulting a large array in 4 KiB at a time takes longer than reading it from a file.
std::byte* allocate(std::size_t bytes) {
  constexpr std::size_t kHugePage = std::size_t{2} << 20;
  const std::size_t alignment = bytes < kHugePage ? alignof(std::max_align_t) : kHugePage;
  const std::size_t rounded = (bytes / alignment + 1) * alignment;
  void* memory = std::aligned_alloc(alignment, rounded);
  if (memory == nullptr) throw std::bad_alloc();
  if (alignment == kHugePage) madvise(memory, rounded, MADV_HUGEPAGE);
  return static_cast<std::byte*>(memory);
}

}  // namespace

HostArray::HostArray(Type type, Shape shape) : HostArray(type, std::move(shape), nullptr) {
  data_.reset(allocate(size_ * sizeOf(type)));
}

HostArray::HostArray(Type type, Shape shape, Source source)
    : type_(type),
      shape_(std::move(shape)),
      size_(countElements(shape_)),
      source_(std::move(source)) {}

void HostArray::load() const {
  if (!source_) return;
  HostArray whole(type_, shape_);
  source_(0, whole.bytes());
  data_ = std::move(whole.data_);
  source_ = nullptr;
}

void HostArray::streamTo(const Sink& sink) const {
  if (!source_) return sink(0, bytes());
  const std::size_t size = sizeOf(type_);
  std::vector<std::byte> piece;
  for (std::size_t first = 0; first < size_; first += piece.size() / size) {
    piece.resize(std::min(kPieceBytes, (size_ - first) * size));
    source_(first, piece);
    sink(first, piece);
  }
}

std::uint64_t HostArray::bits(std::size_t index) const {
  std::uint64_t bits = 0;
  std::memcpy(&bits, data() + index * sizeOf(type_), sizeOf(type_));
  return bits;
}

void HostArray::setBits(std::size_t index, std::uint64_t bits) {
  std::memcpy(data() + index * sizeOf(type_), &bits, sizeOf(type_));
}

std::string HostArray::text(std::size_t index) const {
  const std::uint64_t raw = bits(index);
  switch (type_) {
    case Type::Bool: return raw != 0 ? "true" : "false";
    case Type::Half: return fmt::to_string(halfToFloat(static_cast<HalfBits>(raw)));
    case Type::Float: return fmt::to_string(std::bit_cast<float>(static_cast<std::uint32_t>(raw)));
    case Type::Quarter: return fmt::format("{:#04x}", raw);
    case Type::Char:
    case Type::Int8:
    case Type::Int16:
    case Type::Int32:
    case Type::Int64: {
      const unsigned spare = 64 - 8 * sizeOf(type_);
      return fmt::to_string(static_cast<std::int64_t>(raw << spare) >> spare);
    }
    default: return fmt::to_string(raw);
  }
}

}  // namespace tilesim
