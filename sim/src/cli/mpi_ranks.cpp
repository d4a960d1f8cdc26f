#include <algorithm>

#include <boost/mpi/collectives/all_gather.hpp>
#include <boost/mpi/collectives/all_to_all.hpp>
#include <boost/mpi/collectives/broadcast.hpp>
#include <boost/mpi/communicator.hpp>
#include <boost/mpi/environment.hpp>
#include <boost/serialization/string.hpp>

#include "cli/commands.hpp"

namespace tilesim::cli {
namespace {

namespace mpi = boost::mpi;

/// MPI counts in an int.
constexpr std::size_t kMaxPieceBytes = std::size_t{1} << 30;

class MpiRanks final : public Ranks {
 public:
  unsigned size() const override { return world_.size(); }
  unsigned rank() const override { return world_.rank(); }

  std::vector<std::string> exchange(std::vector<std::string> outgoing) override {
    if (const std::optional<Failure> failure = conclude(std::nullopt)) throw RankFailed{*failure};
    std::vector<std::size_t> sizes(outgoing.size());
    std::ranges::transform(outgoing, sizes.begin(), &std::string::size);
    std::vector<std::size_t> incomingSizes;
    mpi::all_to_all(world_, sizes, incomingSizes);

    std::vector<std::string> incoming(size());
    std::vector<mpi::request> requests;
    for (int peer = 0; peer < world_.size(); ++peer) {
      incoming[peer].resize(incomingSizes[peer]);
      inPieces(incoming[peer], [&](char* bytes, int count) {
        requests.push_back(world_.irecv(peer, 0, bytes, count));
      });
      inPieces(outgoing[peer], [&](char* bytes, int count) {
        requests.push_back(world_.isend(peer, 0, bytes, count));
      });
    }
    for (mpi::request& request : requests) request.wait();
    return incoming;
  }

  /// A rank that goes on and one that has failed both come here next, so neither waits for ever.
  std::optional<Failure> conclude(std::optional<Failure> own) override {
    std::vector<int> statuses;
    mpi::all_gather(world_, own ? static_cast<int>(own->status) : 0, statuses);
    const auto lowest = std::ranges::find_if(statuses, [](int status) { return status != 0; });
    if (lowest == statuses.end()) return std::nullopt;
    Failure failure{static_cast<ExitStatus>(*lowest), own ? own->lines : ""};
    mpi::broadcast(world_, failure.lines, static_cast<int>(lowest - statuses.begin()));
    return failure;
  }

 private:
  static void inPieces(std::string& bytes, auto move) {
    for (std::size_t done = 0; done < bytes.size(); done += kMaxPieceBytes) {
      move(&bytes[done], static_cast<int>(std::min(kMaxPieceBytes, bytes.size() - done)));
    }
  }

  mpi::environment environment_{mpi::threading::funneled};
  mpi::communicator world_;
};

}  // namespace

std::unique_ptr<Ranks> joinMpi() { return std::make_unique<MpiRanks>(); }

}  // namespace tilesim::cli
