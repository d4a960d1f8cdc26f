#include "run/sweeper.hpp"

#include <algorithm>
#include <thread>

#include <fmt/core.h>

#include "cli/machine_flags.hpp"
#include "run/points.hpp"
#include "support/csv.hpp"
#include "support/parse.hpp"
#include "support/stop.hpp"
#include "tilesim/isa/default_float_mode.hpp"

namespace tilesim {
namespace {

/// No argument or message holds this character.
constexpr char kCellEnd = '\0';

std::string packRow(const SweepRow& row) {
  std::string bytes;
  for (const std::string& cell : row) bytes += cell + kCellEnd;
  return bytes;
}

SweepRow unpackRow(std::string_view bytes) {
  SweepRow row;
  for (std::size_t end = 0; !bytes.empty(); bytes.remove_prefix(end + 1)) {
    end = bytes.find(kCellEnd);
    row.emplace_back(bytes.substr(0, end));
  }
  return row;
}

/// A point's notes follow its cells, each after one of these.
constexpr char kHolds = '+';
constexpr char kRefuted = '-';  // The setting that it is about had an effect at this point.

}  // namespace

Syntax sweepSyntax(const Workload& workload) {
  Syntax syntax = syntaxOf("sweep", workload);
  syntax.groups.insert(
      syntax.groups.begin(),
      {"The sweep",
       {{"--vary", "NAME=A,B,C",
         "an option below, or a target key; 2..4 is 2,3,4; the list splits on ';' if it has one; "
         "may be repeated, for a grid",
         true},
        {"--csv", "FILE", "a row for each point (default: standard output)"},
        {"--report", "FILE.html", "a page of curves"}}});
  return syntax;
}

Sweeper::Sweeper(const Arguments& arguments, const Workload& workload)
    : arguments_(arguments), workload_(workload) {
  if (!arguments.has("--vary")) throw Error("sweep needs --vary NAME=A,B,C");
  arguments.forEach("--vary", [&](const std::string& text) {
    GridAxis axis = parseAxis(text);
    destinations_.push_back(destinationOf(axis.name));
    grid_.add(std::move(axis));
  });
  refuseOperands(arguments, workload.name.empty() ? 1 : 0);
  if (arguments.caller().network.rank() != 0) return;
  for (const std::string& path : arguments.values("--csv")) csv_ = &files_.open(path);
  for (const std::string& path : arguments.values("--report")) report_ = &files_.open(path);
}

/// Also gives the name its usual spelling.
Sweeper::Destination Sweeper::destinationOf(std::string& name) const {
  const std::vector<Flag> flags = flagsOf(workload_.flags);
  Names known = namesOf(flags, [](const Flag& flag) { return flag.name.substr(2); });
  for (const TargetParameter& parameter : targetParameters()) known.emplace_back(parameter.key);
  name = findNamed("option or target key", name, known, std::identity());
  if (name == "threads") throw Error("the threads are the sweep's own, and change no figure");
  const auto flag = std::ranges::find(flags, "--" + name, &Flag::name);
  if (flag != flags.end()) return {*flag, ""};
  return {*std::ranges::find(flags, "--set", &Flag::name), name + '='};
}

SweepRow Sweeper::columns() const {
  SweepRow names = namesOf(grid_.axes(), &GridAxis::name);
  std::ranges::move(figureNames(), std::back_inserter(names));
  return names;
}

void Sweeper::takeNotes(SweepRow& row) {
  const std::size_t cells = columns().size();
  for (const std::string& note : std::span(row).subspan(cells)) {
    notes_.try_emplace(note.substr(1), true).first->second &= note.front() == kHolds;
  }
  row.resize(cells);
}

std::vector<std::string> Sweeper::tellNotes() const {
  std::vector<std::string> told;
  for (const auto& [note, holds] : notes_) {
    if (holds) arguments_.caller().onNote(told.emplace_back(note));
  }
  return told;
}

SweepRow Sweeper::runPoint(std::size_t index, unsigned threads) {
  const Caller& outer = arguments_.caller();
  throwIfSet(outer.stop);
  Network alone;
  std::vector<std::string> notes;
  const Caller caller{[&](std::string_view note) { notes.push_back(kHolds + harmless(note)); },
                      alone, outer.stop, outer.memoryFiles};
  Arguments arguments = arguments_.lentBy(caller);
  SweepRow row = grid_.point(index);
  SweepRow figures;
  try {
    for (std::size_t i = 0; i < row.size(); ++i) {
      arguments.amend(destinations_[i].flag, destinations_[i].prefix + row[i]);
    }
    const PreparedJob job = workload_.prepare(arguments);
    job.settings->simulation.threads = threads;
    const Summary summary = job.run();
    std::ranges::for_each(summary.notes, caller.onNote);
    for (const auto& [note, hadEffect] : changedSettings(summary.settings, summary.activity)) {
      notes.push_back((hadEffect ? kRefuted : kHolds) + note);
    }
    figures = figuresOf(summary);
  } catch (const Interrupted&) {
    throw;
  } catch (const Error& error) {
    figures = failureRow(harmless(error.what()));
  }
  std::ranges::move(figures, std::back_inserter(row));
  std::ranges::move(notes, std::back_inserter(row));
  return row;
}

std::size_t Sweeper::run(const std::function<void(const SweepRow&)>& onRow) {
  const DefaultFloatMode hostMode;
  const unsigned threads = readThreads(arguments_).value_or(std::thread::hardware_concurrency());
  const auto threadsAPoint = static_cast<unsigned>(std::max<std::size_t>(threads / size(), 1));
  Curves curves{
      "Sweep of " + (workload_.name.empty() ? arguments_.operands().at(0) : workload_.name),
      namesOf(grid_.axes(), &GridAxis::name), figureNames()};
  std::size_t failures = 0;
  if (csv_ != nullptr) csv_->stream() << csvLine(columns());

  const auto addRow = [&](const std::string& bytes) {
    SweepRow& row = curves.rows.emplace_back(unpackRow(bytes));
    takeNotes(row);
    files_.protect(arguments_.inputPaths());
    failures += row[curves.settings.size()] == kStatusOk ? 0 : 1;
    if (csv_ != nullptr) {
      csv_->stream() << csvLine(row);
      // Errors alone may yet end in a refusal, which leaves no file.
      if (failures < curves.rows.size()) csv_->publish();
    }
    onRow(row);
  };
  try {
    computeInOrder(
        size(), threads, arguments_.caller().network,
        [&](std::size_t index) { return packRow(runPoint(index, threadsAPoint)); }, addRow);
  } catch (const Interrupted&) {
    if (const auto note = csv_ != nullptr ? csv_->noteOnPart() : std::nullopt)
      notes_.emplace(*note, true);
    tellNotes();
    throw;
  }

  if (failures == size()) {
    const auto hasFirstReason = [&](const SweepRow& row) {
      return row.back() == curves.rows[0].back();
    };
    if (size() > 1 && std::ranges::all_of(curves.rows, hasFirstReason)) {
      throw Error(curves.rows[0].back());
    }
  }
  curves.notes = tellNotes();
  if (report_ != nullptr) writeCurves(report_->stream(), curves);
  files_.commit();
  return failures;
}

}  // namespace tilesim
