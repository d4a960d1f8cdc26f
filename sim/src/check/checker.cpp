#include "tilesim/sim/checker.hpp"

#include "check/tile_checker.hpp"
#include "tilesim/sim/engine.hpp"

namespace tilesim {

class Checker::Watch final : public Observer {
 public:
  Watch(Engine& engine, const Executable& executable) : ledger_(engine.code()) {
    const std::size_t tiles = engine.bytesUsed().size();
    tiles_.reserve(tiles);
    for (unsigned tile = 0; tile < tiles; ++tile) {
      tiles_.emplace_back(executable, TileId{tile}, engine.tile(TileId{tile}), ledger_);
    }
    for (const Footprints::Vertex& vertex : executable.footprints.vertices()) {
      const auto [tile, state] = executable.addresses[vertex.state.place];
      tiles_[indexOf(tile)].addVertex(state, vertex);
    }
  }

  Interest interestIn(TileId /*tile*/) const override { return {.issues = true}; }
  void onIssue(const IssueEvent& event) override { tiles_[indexOf(event.tile)].onIssue(event); }

  const FindingLedger& ledger() const { return ledger_; }

 private:
  FindingLedger ledger_;
  std::vector<TileChecker> tiles_;
};

Checker::Checker(Engine& engine) : watch_(std::make_unique<Watch>(engine, engine.executable())) {
  engine.attach(*watch_);
}

Checker::~Checker() = default;

std::vector<Finding> Checker::findings() const { return watch_->ledger().findings(); }

}  // namespace tilesim
