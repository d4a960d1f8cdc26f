#include "run/points.hpp"

#include <algorithm>
#include <atomic>
#include <future>
#include <thread>
#include <vector>

#include "support/multiples.hpp"

namespace tilesim {

void computeInOrder(std::size_t count, unsigned threads, Network& network,
                    const std::function<std::string(std::size_t)>& compute,
                    const std::function<void(const std::string&)>& deliver) {
  // In each round every rank has one index, or in the last perhaps none.
  const std::size_t ranks = network.size();
  const std::size_t rounds = ceilDiv(count, ranks);
  std::vector<std::packaged_task<std::string()>> tasks;
  std::vector<std::future<std::string>> results;
  for (std::size_t index = network.rank(); tasks.size() < rounds; index += ranks) {
    tasks.emplace_back([&, index] { return index < count ? compute(index) : ""; });
    results.push_back(tasks.back().get_future());
  }

  std::atomic<std::size_t> next = 0;
  std::vector<std::jthread> pool;
  while (pool.size() < std::min<std::size_t>(threads, rounds)) {
    pool.emplace_back([&](const std::stop_token& stop) {
      for (std::size_t i = next++; i < rounds && !stop.stop_requested(); i = next++) tasks[i]();
    });
  }

  for (std::size_t round = 0; round < rounds; ++round) {
    std::vector<std::string> outgoing(ranks);
    outgoing[0] = results[round].get();
    const std::vector<std::string> incoming = network.exchange(std::move(outgoing));
    if (network.rank() != 0) continue;
    for (std::size_t i = 0; i < std::min(ranks, count - round * ranks); ++i) deliver(incoming[i]);
  }
}

}  // namespace tilesim
