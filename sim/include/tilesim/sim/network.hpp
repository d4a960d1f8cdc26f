#pragma once

#include <string>
#include <vector>

namespace tilesim {

/// The processes, or ranks, that share a job. This base class is a process on its own.
class Network {
 public:
  virtual ~Network() = default;

  virtual unsigned size() const { return 1; }
  virtual unsigned rank() const { return 0; }

  /// Every rank calls it, with bytes for each rank, and gets what each had for it.
  virtual std::vector<std::string> exchange(std::vector<std::string> outgoing) { return outgoing; }
};

}  // namespace tilesim
