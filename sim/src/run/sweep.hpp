#pragma once

#include <functional>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "run/request.hpp"
#include "tilesim/traces/report.hpp"

namespace tilesim {

using SweepRow = std::vector<std::string>;

/// Runs a request for every combination of its axes' values. The last axis changes fastest.
class Sweep {
 public:
  static constexpr std::size_t kMaxPoints = 100'000;
  static Error tooManyPoints();

  /// Checks the axes, and opens the files. Notes go to `notes`, even if the sweep is stopped.
  Sweep(Request request, std::vector<std::string>& notes);

  std::size_t size() const { return size_; }
  /// The names that vary, and then the figures. None of those depends on the host.
  SweepRow columns() const;
  bool usesStandardOutput() const { return files_.usesStandardOutput(); }

  /// Passes on each row, in the grid's order, once it is in the CSV file. Only rank 0 sees any.
  const Curves& run(const std::function<void(const SweepRow&)>& onRow);
  std::size_t failures() const { return failures_; }

 private:
  void addAxis(const SweepAxis& axis);
  SweepRow runPoint(std::size_t index, unsigned threads);
  void addRow(SweepRow row);
  void tellNotes();

  Request request_;
  std::vector<std::string>& notes_;
  std::vector<SweepAxis> axes_;
  std::vector<std::vector<RequestOption>> axisOptions_;
  std::set<std::string> varied_;
  std::size_t size_ = 1;
  InputPaths inputs_;
  OutputFiles files_;
  OutputFile* csv_ = nullptr;
  OutputFile* page_ = nullptr;
  Curves curves_;
  std::size_t failures_ = 0;
  /// Whether each still holds: that a setting changed nothing must be true at every point.
  std::map<std::string, bool> pointNotes_;
};

}  // namespace tilesim
