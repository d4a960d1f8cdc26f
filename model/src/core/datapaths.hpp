#pragma once

#include <algorithm>

#include "core/tile_group.hpp"
#include "core/unit_counts.hpp"
#include "tilesim/model/unit_activity.hpp"

namespace tilesim {

/// A decoupled tile's units, which are plain calls.
class DirectDatapath final : public Datapath {
 public:
  DirectDatapath(ContextState& state, unsigned lane, const UnitDesigns& designs)
      : state_(state), lane_(lane), designs_(designs) {}

  Draw draw() override {
    GeneratorState state = generator();
    const Draw bits = tilesim::draw(state, designs_.generator);
    setGenerator(state);
    return bits;
  }
  GeneratorState generator() const override { return state_.generator(lane_); }
  void setGenerator(GeneratorState state) override { state_.setGenerator(lane_, state); }
  std::uint64_t mask(const MaskRequest& request, const Draw& bits) override {
    return request.value & keptLanes(request, bits, designs_.rmask);
  }
  RoundingResult round(const RoundingRequest& request, const Draw& bits) override {
    return roundToHalves(request, bits, designs_.rounding);
  }

 private:
  ContextState& state_;
  unsigned lane_;
  const UnitDesigns& designs_;
};

/// Counts what one bundle sends through another datapath.
class CountingDatapath final : public Datapath {
 public:
  CountingDatapath(Datapath& inner, const UnitDesigns& designs, UnitActivity& activity)
      : inner_(inner), designs_(designs), activity_(activity) {}

  Draw draw() override {
    ++activity_.draws;
    return inner_.draw();
  }
  GeneratorState generator() const override { return inner_.generator(); }
  void setGenerator(GeneratorState state) override { inner_.setGenerator(state); }

  std::uint64_t mask(const MaskRequest& request, const Draw& bits) override {
    const unsigned lanes = laneCountOf(request);
    activity_.maskLanes += lanes;
    activity_.lanesCleared += clearedLanes(request, keptLanes(request, bits, designs_.rmask));
    activity_.bitsUsed += freshBits(lanes * designs_.rmask.bits, designs_.generator);
    return inner_.mask(request, bits);
  }

  RoundingResult round(const RoundingRequest& request, const Draw& bits) override {
    const RoundingResult result = inner_.round(request, bits);
    const auto [up, down] = directionsOf(request, result);
    activity_.roundingLanes += request.lanes;
    activity_.roundedUp += up;
    activity_.roundedDown += down;
    unsigned bitsRead = 0;
    for (unsigned lane = 0; request.stochastic && lane < request.lanes; ++lane) {
      bitsRead += std::min(droppedBits(request.values[lane]), designs_.rounding.bits);
    }
    activity_.bitsUsed += freshBits(bitsRead, designs_.generator);
    return result;
  }

  MatrixResult multiply(const MatrixRequest& request) override { return inner_.multiply(request); }

 private:
  Datapath& inner_;
  const UnitDesigns& designs_;
  UnitActivity& activity_;
};

}  // namespace tilesim
