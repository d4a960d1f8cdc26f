#pragma once

#include <array>
#include <map>
#include <optional>

#include "check/ledger.hpp"
#include "check/loads_in_flight.hpp"
#include "check/races.hpp"
#include "check/vertex_memory.hpp"
#include "tilesim/model/observer.hpp"
#include "tilesim/model/tile_view.hpp"

namespace tilesim {

/// Follows which vertex each context of a tile is running, and holds it to the rules.
class TileChecker {
 public:
  TileChecker(const Executable& executable, TileId tile, TileView view, FindingLedger& ledger)
      : executable_(executable), tile_(tile), view_(view), ledger_(ledger) {}

  void addVertex(Address state, const Footprints::Vertex& vertex) { vertices_[state] = &vertex; }

  void onIssue(const IssueEvent& event);

 private:
  /// A vertex that has started in this step.
  struct Started {
    VertexMemory memory;
    std::optional<Site> entry;
  };
  /// One context's part in a vertex.
  struct Task {
    Started* vertex = nullptr;
    LoadsInFlight loads;
    /// What it has loaded of the words that are only partly the vertex's to write.
    std::map<Address, std::uint8_t> borrowedBytes;
  };

  void followDispatch(const IssueEvent& event);
  Started* start(Address state, bool isCalled);
  void begin(Task& task, const IssueEvent& event);
  void endStep();

  void checkBundle(Task& task, const IssueEvent& event);
  void checkLoads(Task& task, const IssueEvent& event);
  void checkUse(const Task& task, ContextId context, const LoadedWord& load);
  void checkStore(const Task& task, const IssueEvent& event, Address word, std::uint32_t value);
  void checkOutputs(const Started& vertex);
  void reportRace(Finding::Kind kind, const Task& task, const Site& site, std::string_view does,
                  Address word, Races::Touch other, std::string_view otherDoes);

  const Executable& executable_;
  TileId tile_;
  TileView view_;
  FindingLedger& ledger_;
  std::map<Address, const Footprints::Vertex*> vertices_;  // Both by the address of the state.
  std::map<Address, Started> started_;
  std::array<Task, kMaxWorkers + 1> tasks_;
  Races races_;
  bool isSyncing_ = false;
};

}  // namespace tilesim
