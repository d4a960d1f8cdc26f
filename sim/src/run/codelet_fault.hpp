#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "support/host_array.hpp"
#include "tilesim/model/tile_fault.hpp"

namespace tilesim {

/// The fault of a user's codelet, with what it left behind.
class CodeletFault final : public TileFault {
 public:
  struct Remains {
    std::string message;
    /// Of the context that faulted, by names such as "m3" and "FP_STS".
    std::vector<std::pair<std::string, std::uint32_t>> registers;
    /// Tiles above the halted one may have been stopped anywhere, so their parts are given as they
    /// were before the run. Where each tile has a copy, it is the halted one's.
    std::vector<std::pair<std::string, HostArray>> buffers;
  };

  CodeletFault(const TileFault& fault, Remains remains)
      : TileFault(fault), remains_(std::make_shared<const Remains>(std::move(remains))) {}

  const char* what() const noexcept override { return remains_->message.c_str(); }
  const Remains& remains() const { return *remains_; }

 private:
  std::shared_ptr<const Remains> remains_;  // So that a copy cannot throw.
};

}  // namespace tilesim
