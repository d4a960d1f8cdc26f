#include "core/lazy_memory.hpp"

#include <cstdint>

#include <fmt/core.h>
#include <sys/mman.h>
#include <sys/resource.h>

#include "tilesim/isa/error.hpp"

namespace tilesim {
namespace {

/// Room to align the start, and to round the end up.
constexpr std::size_t kSlack = 2 * LazyMemory::kHugePage;

}  // namespace

LazyMemory::LazyMemory(std::size_t bytes)
    : size_(bytes),
      mapping_(mmap(nullptr, bytes + kSlack, PROT_READ | PROT_WRITE,
                    MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0)) {
  if (mapping_ == MAP_FAILED) {
    std::string message =
        fmt::format("cannot reserve {} MiB of address space for the tiles", bytes >> 20);
    if (rlimit cap{}; getrlimit(RLIMIT_AS, &cap) == 0 && cap.rlim_cur != RLIM_INFINITY) {
      message += fmt::format(", since ulimit -v caps it at {} MiB; raise that, or use fewer tiles",
                             cap.rlim_cur >> 20);
    }
    throw Error(message);
  }
  data_ =
      static_cast<std::byte*>(mapping_) + -reinterpret_cast<std::uintptr_t>(mapping_) % kHugePage;
  // Where huge pages are the default, a few words on each tile would cost hundreds of megabytes.
  madvise(mapping_, bytes + kSlack, MADV_NOHUGEPAGE);
}

LazyMemory::~LazyMemory() { munmap(mapping_, size_ + kSlack); }

void LazyMemory::expectDenseUse(std::size_t begin, std::size_t end) {
  const auto nearestPage = [](std::size_t offset) {
    return (offset + kHugePage / 2) / kHugePage * kHugePage;
  };
  const std::size_t first = nearestPage(begin);
  const std::size_t last = nearestPage(end);
  if (first < last) madvise(data_ + first, last - first, MADV_HUGEPAGE);
}

}  // namespace tilesim
