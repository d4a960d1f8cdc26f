#include "tilesim/sim/replicas.hpp"

#include <algorithm>
#include <cstring>

#include <fmt/core.h>

#include "engine/engine_parts.hpp"
#include "engine/replica_groups.hpp"
#include "support/shape.hpp"

namespace tilesim {

unsigned checkReplicaCount(unsigned count) {
  if (count != 0 && count <= Replicas::kMaxCount) return count;
  throw Error(
      fmt::format("there must be from 1 to {} replicas, not {}", Replicas::kMaxCount, count));
}

/// The barrier between replicas. Each comes to it when it reaches a link, or finishes.
class Replicas::Barrier {
 public:
  explicit Barrier(Replicas& replicas) : replicas_(replicas) {}

  void add(const std::optional<LinkWait>& wait) { merge({true, wait}); }

  /// Agrees with the other ranks, and returns the link and the cycle at which the last reached it.
  std::optional<LinkWait> agree() {
    Network& network = replicas_.network();
    const std::string mine(reinterpret_cast<const char*>(&position_), sizeof position_);
    for (const std::string& bytes : network.exchange(std::vector(network.size(), mine))) {
      Position theirs;
      std::memcpy(&theirs, bytes.data(), sizeof theirs);
      merge(theirs);
    }
    return position_.wait;
  }

  void move(const program::CrossReplicaCopy& copy) {
    if (copy.source.numElements() == 0) return;
    const ReplicaGrouping groups{copy.source.dim(0), copy.stride};
    const std::size_t rowBytes = copy.source[0].numElements() * sizeOf(copy.source.elementType());
    const std::vector<std::string> incoming =
        replicas_.network().exchange(readRows(copy.source, groups, rowBytes));

    // Each rank's bytes are by sender, and then by receiver.
    const Interval local = replicas_.local();
    std::vector<std::string> received(local.size());
    for (unsigned rank = 0; rank < incoming.size(); ++rank) {
      std::size_t used = 0;
      for (std::size_t sender = replicas_.firstOn(rank); sender < replicas_.firstOn(rank + 1);
           ++sender) {
        for (std::size_t place = 0; place < groups.size; ++place) {
          const std::size_t receiver = groups.member(sender, place);
          if (receiver < local.begin || receiver >= local.end) continue;
          received[receiver - local.begin].append(incoming[rank], used, rowBytes);
          used += rowBytes;
        }
      }
    }
    for (std::size_t i = 0; i < local.size(); ++i) {
      replicas_.engines_[i].parts_->write(copy.destination, std::as_bytes(std::span(received[i])));
    }
  }

 private:
  struct Position {
    bool isKnown = false;  // A rank may have no replica.
    std::optional<LinkWait> wait;
  };

  void merge(const Position& other) {
    if (!other.isKnown) return;
    if (!position_.isKnown) position_ = other;
    if (position_.wait.has_value() != other.wait.has_value() ||
        (other.wait && position_.wait->step != other.wait->step)) {
      throw Error(
          "the replicas took different paths, so some wait at a link that others never reach");
    }
    if (other.wait) position_.wait->since = std::max(position_.wait->since, other.wait->since);
  }

  /// For each rank, the rows that go to its replicas.
  std::vector<std::string> readRows(const Tensor& source, const ReplicaGrouping& groups,
                                    std::size_t rowBytes) const {
    std::vector<std::string> outgoing(replicas_.network().size());
    std::string rows(groups.size * rowBytes, '\0');
    std::size_t sender = replicas_.local().begin;
    for (const Engine& engine : replicas_.engines_) {
      engine.parts_->read(source, std::as_writable_bytes(std::span(rows)));
      for (std::size_t place = 0; place < groups.size; ++place) {
        const std::size_t rank = groups.member(sender, place) * outgoing.size() / replicas_.count_;
        outgoing[rank].append(rows, place * rowBytes, rowBytes);
      }
      ++sender;
    }
    return outgoing;
  }

  Replicas& replicas_;
  Position position_;
};

Replicas::Replicas(const Graph& graph, std::span<const program::Program> programs, unsigned count,
                   const SimulationOptions& options, Network* network)
    : count_(checkReplicaCount(count)), network_(network) {
  executable_ = Engine::compileShared(graph, programs, local().size());
  for (const auto& [step, copy] : executable_->links) {
    ReplicaGrouping{copy.source.dim(0), copy.stride}.checkDivides(count);
  }
  SimulationOptions own = options;
  for (std::size_t replica = local().begin; replica < local().end; ++replica) {
    own.profile = options.profile && replica == 0;
    engines_.push_back(
        Engine(std::make_unique<Engine::Parts>(executable_, graph.getTarget(), own)));
  }
  executable_->initialBytes.clear();
}

Network& Replicas::network() const {
  static Network alone;
  return network_ != nullptr ? *network_ : alone;
}

std::size_t Replicas::firstOn(unsigned rank) const {
  return ceilDiv(std::size_t{rank} * count_, network().size());
}

Engine& Replicas::operator[](std::size_t replica) {
  if (replica < local().begin || replica >= local().end) {
    throw Error(fmt::format("replica {} is not among the {} here", replica, engines_.size()));
  }
  return engines_[replica - local().begin];
}

std::vector<RunStatistics> Replicas::run(std::size_t index) {
  std::vector<RunStatistics> statistics;
  for (std::optional<LinkWait> last;;) {
    Barrier barrier(*this);
    for (std::size_t i = 0; i < engines_.size(); ++i) {
      Engine::Parts& chip = *engines_[i].parts_;
      const auto wait = last ? chip.simulation.resume(last->since) : chip.start(index);
      try {
        if (!wait) statistics.push_back(chip.finish());
      } catch (const TileFault& fault) {
        if (count_ == 1) throw;
        throw TileFault(fault, static_cast<unsigned>(local().begin + i));
      }
      barrier.add(wait);
    }
    last = barrier.agree();
    if (!last) return statistics;
    barrier.move(executable_->links.at(last->step));
  }
}

}  // namespace tilesim
