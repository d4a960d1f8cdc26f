#include "chip/exchange_plan.hpp"

#include <algorithm>
#include <queue>

#include <fmt/core.h>

#include "tilesim/isa/error.hpp"

namespace tilesim {
namespace {

void checkEnd(TileAddress end, std::uint32_t words, const Target& target) {
  if (indexOf(end.tile) >= target.tiles || end.address % 4 != 0 || words > target.memoryBytes / 4 ||
      !target.memoryMap().contains(end.address, 4 * words)) {
    throw Error(fmt::format("the exchange cannot reach {} words at {:#x} on tile {}", words,
                            end.address, indexOf(end.tile)));
  }
}

/// Every route has the same latency, so a receive port can be booked in the sender's time.
/// A blocked message queues at one busy port, and tries again when that comes free.
class Planner {
 public:
  explicit Planner(const Target& target) : target_(target), ports_(std::size_t{2} * target.tiles) {}

  ExchangePlan plan(std::span<const Message> messages) && {
    for (const Message& message : messages) offer(message, 0);
    while (!releases_.empty()) {
      const auto [now, id] = releases_.top();
      releases_.pop();
      Port& port = ports_[id];
      while (port.freeAt <= now && port.served < port.queue.size()) {
        offer(*port.queue[port.served++], now);
      }
    }
    std::ranges::sort(plan_.transfers, {}, &ExchangePlan::Transfer::arrived);
    return std::move(plan_);
  }

 private:
  struct Port {
    Cycles freeAt = 0;
    std::vector<const Message*> queue;
    std::size_t served = 0;
  };
  using Release = std::pair<Cycles, unsigned>;

  template <typename Function>
  static void forEachPort(const Message& message, Function function) {
    function(2 * indexOf(message.source.tile));
    for (const TileAddress& to : message.destinations) function(2 * indexOf(to.tile) + 1);
  }

  void offer(const Message& message, Cycles now) {
    Port* latest = &ports_[std::size_t{2} * indexOf(message.source.tile)];
    forEachPort(message, [&](unsigned id) {
      if (Port& port = ports_[id]; port.freeAt > latest->freeAt) latest = &port;
    });
    if (latest->freeAt > now) return latest->queue.push_back(&message);

    const Cycles width = target_.exchangeBytesPerCycle;
    const Cycles length = (Cycles{4} * message.words + width - 1) / width;
    forEachPort(message, [&](unsigned id) {
      ports_[id].freeAt = now + length;
      releases_.emplace(now + length, id);
    });
    plan_.transfers.push_back({&message, now, now + length + target_.exchangeLatency, length});
    plan_.receivingTileCycles += length * message.destinations.size();
  }

  const Target& target_;
  std::vector<Port> ports_;  // A tile's send port, then its receive port.
  std::priority_queue<Release, std::vector<Release>, std::greater<>> releases_;
  ExchangePlan plan_;
};

}  // namespace

ExchangePlan planExchange(std::span<const Message> messages, const Target& target) {
  for (const Message& message : messages) {
    checkEnd(message.source, message.words, target);
    for (const TileAddress& to : message.destinations) checkEnd(to, message.words, target);
  }
  return Planner(target).plan(messages);
}

}  // namespace tilesim
