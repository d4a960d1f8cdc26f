#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <vector>

#include "compiler/memory_plan.hpp"
#include "tilesim/model/ids.hpp"

namespace tilesim {

/// A value for each word of a tile's memory. Only the pages that are asked for take room.
template <typename Value>
class Shadow {
 public:
  Value& operator[](Address word) {
    const std::size_t page = indexOf(word) / kPageWords;
    if (page >= pages_.size()) pages_.resize(page + 1);
    if (pages_[page].empty()) pages_[page].resize(kPageWords);
    return pages_[page][indexOf(word) % kPageWords];
  }

  Value peek(Address word) const {
    const std::size_t page = indexOf(word) / kPageWords;
    if (page >= pages_.size() || pages_[page].empty()) return Value();
    return pages_[page][indexOf(word) % kPageWords];
  }

 private:
  static constexpr std::size_t kPageWords = 256;

  static std::size_t indexOf(Address word) { return (word - kMemoryBase) / kWordBytes; }

  std::vector<std::vector<Value>> pages_;
};

/// Finds the accesses to one tile's words, in one step, that nothing puts in order. A launch comes
/// after all that the supervisor has done, and the end of a `sync` after everything.
class Races {
 public:
  /// A past access.
  struct Touch {
    std::uint32_t epoch = 0;  // Zero for none.
    Address pc : 24 = 0;
    ContextId context : 8 = {};
  };

  void launch(ContextId worker) { launched_[indexOf(worker)] = ++now_; }
  void synchronise() { settled_ = ++now_; }

  bool wasWritten(Address word) const { return writes_.peek(word).epoch != 0; }

  std::optional<Touch> racingWrite(Address word, ContextId context) const {
    return ifRacing(writes_.peek(word), context);
  }
  std::optional<Touch> racingRead(Address word, ContextId context) const {
    const auto [latest, earlier] = reads_.peek(word);
    return ifRacing(latest.context != context ? latest : earlier, context);
  }

  void addWrite(Address word, ContextId context, Address pc) { writes_[word] = touch(context, pc); }
  void addRead(Address word, ContextId context, Address pc) {
    auto& [latest, earlier] = reads_[word];
    if (latest.context != context) earlier = latest;
    latest = touch(context, pc);
  }

 private:
  Touch touch(ContextId context, Address pc) const {
    return {now_, pc & (kAddressLimit - 1), context};
  }

  std::optional<Touch> ifRacing(Touch past, ContextId context) const {
    const bool isOrdered =
        past.context == context || past.epoch < settled_ ||
        (past.context == ContextId::Supervisor && past.epoch < launched_[indexOf(context)]);
    return isOrdered ? std::nullopt : std::optional(past);
  }

  // Epochs, which count launches and syncs.
  std::uint32_t now_ = 1;
  std::uint32_t settled_ = 1;
  std::array<std::uint32_t, kMaxWorkers> launched_{};

  Shadow<Touch> writes_;
  /// The latest two readers: whoever writes, one of them is another.
  Shadow<std::array<Touch, 2>> reads_;
};

}  // namespace tilesim
