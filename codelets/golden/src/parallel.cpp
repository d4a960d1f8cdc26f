#include "parallel.hpp"

#include <future>
#include <thread>

namespace tilesim::golden {

void forEachPart(const Chip& chip, std::size_t parts, std::size_t elements,
                 const std::function<void(std::size_t)>& work) {
  const Host& host = chip.parameters().host;
  const auto isStopped = [&] { return host.stop != nullptr && *host.stop; };
  std::atomic<std::size_t> next = 0;
  const auto takeParts = [&] {
    for (std::size_t part = next++; part < parts && !isStopped(); part = next++) work(part);
  };

  std::size_t threads = std::min(parts, elements / kElementsInABlock);
  if (threads > 1) {
    threads = std::min<std::size_t>(
        threads, host.threads != 0 ? host.threads : std::thread::hardware_concurrency());
  }
  std::vector<std::future<void>> helpers;
  while (helpers.size() + 1 < threads) helpers.push_back(std::async(takeParts));
  takeParts();
  for (std::future<void>& helper : helpers) helper.get();
  if (isStopped()) host.onStop();
}

}  // namespace tilesim::golden
