#pragma once

#include <functional>
#include <map>
#include <string>
#include <vector>

#include "cli/workload.hpp"
#include "run/grid.hpp"
#include "run/rows.hpp"
#include "support/output_file.hpp"

namespace tilesim {

/// The workload's flags, and those that a `Sweeper` reads.
Syntax sweepSyntax(const Workload& workload);

/// Runs a workload at each point of a grid of its flags.
class Sweeper {
 public:
  /// Checks the names that vary, and opens the files.
  Sweeper(const Arguments& arguments, const Workload& workload);

  std::size_t size() const { return grid_.size(); }
  /// The names that vary, and then the figures.
  SweepRow columns() const;
  bool usesStandardOutput() const { return files_.usesStandardOutput(); }

  /// Passes on each row, in the grid's order, once it is in the CSV file. Returns how many points
  /// failed. Only rank 0 sees any.
  std::size_t run(const std::function<void(const SweepRow&)>& onRow);

 private:
  /// Where the values of an axis go.
  struct Destination {
    Flag flag;
    std::string prefix;
  };

  Destination destinationOf(std::string& name) const;
  SweepRow runPoint(std::size_t index, unsigned threads);
  void takeNotes(SweepRow& row);
  std::vector<std::string> tellNotes() const;

  const Arguments& arguments_;
  const Workload& workload_;
  SweepGrid grid_;
  std::vector<Destination> destinations_;
  OutputFiles files_;
  OutputFile* csv_ = nullptr;
  OutputFile* report_ = nullptr;

  /// Whether each still holds: one that a setting did nothing must be true at every point.
  std::map<std::string, bool> notes_;
};

}  // namespace tilesim
