#include "tilesim/traces/timeline.hpp"

#include <ostream>
#include <unordered_map>
#include <unordered_set>

#include <fmt/format.h>

#include "quoting.hpp"
#include "selection.hpp"

namespace tilesim {
namespace {

constexpr int kFormatVersion = 1;

/// Viewers group tracks as an operating system does threads. Every id is distinct, small and not
/// zero, because Perfetto merges threads that share an id and takes zero for the idle task.
struct Track {
  unsigned process;
  unsigned thread;
};

constexpr Track kChipTrack = {1, 1};

class Timeline final : public Trace {
 public:
  Timeline(std::ostream& out, const TraceFilter& filter, const TimelineLimits& limits)
      : out_(out), selection_(filter), limits_(limits) {
    // The events come first: Perfetto may stop reading at a key that it does not know.
    text_ = R"({"traceEvents":[)";
    nameProcess(kChipTrack, "chip");
    nameThread(kChipTrack, "steps");
  }

  Interest interestIn(TileId tile) const override {
    return {.workers = selection_.has(tile) && !workersEnd_};
  }

  void onStart(const Target& target, const Program& program) override {
    target_ = target;
    entryNames_.clear();
    for (const auto& [name, value] : program.globals) entryNames_.try_emplace(value, quote(name));
  }

  void onWorker(const WorkerEvent& event) override {
    if (!selection_.has(event.tile) || !selection_.overlaps(event.begin, event.end)) return;
    if (workersAreFull_) return endTracks(workersEnd_, lastPhaseEnd_, "worker tracks end");
    ++workerSlices_;
    slice(trackOf(event.tile, event.worker), entryName(event.entry), "vertex", event.begin,
          event.end);
  }

  void onPhase(const PhaseEvent& event) override {
    lastPhaseEnd_ = event.end;
    workersAreFull_ = workerSlices_ >= limits_.workerSlices;
    if (!selection_.overlaps(event.begin, event.end)) return;
    if (chipSlices_ >= limits_.chipSlices) {
      return endTracks(chipEnd_, event.begin, "chip track ends");
    }
    ++chipSlices_;
    const std::string_view kind = nameOf(event.phase);
    slice(kChipTrack, quote(event.name.empty() ? kind : event.name), kind, event.begin, event.end);
  }

  /// The first is the one that the run reports. It is marked whatever the filter says, because it
  /// is why the timeline stops.
  void onFault(const FaultReport& report) override {
    if (!std::exchange(hasFault_, true)) mark("fault", report.cycle, describe(report));
  }

  void finish() override {
    append(R"({}],"otherData":{{"format":{},"clock_mhz":{},"tiles":{},"workers":{})", '\n',
           kFormatVersion, target_.clockMegahertz, target_.tiles, target_.workers);
    if (const auto note = omission()) append(R"(,"omitted":{})", quote(*note));
    text_ += "},\"displayTimeUnit\":\"ns\"}\n";
    flush();
  }

  std::optional<std::string> omission() const override {
    std::vector<std::string> parts;
    if (workersEnd_) parts.push_back(fmt::format("its worker tracks at cycle {}", *workersEnd_));
    if (chipEnd_) parts.push_back(fmt::format("its chip track at cycle {}", *chipEnd_));
    if (parts.empty()) return std::nullopt;
    return fmt::format(
        "to stay small enough for a browser, the timeline ends {}; trace fewer tiles or a window "
        "of cycles to see the rest",
        fmt::join(parts, " and "));
  }

 private:
  template <typename... Arguments>
  void append(fmt::format_string<Arguments...> format, Arguments&&... arguments) {
    fmt::format_to(std::back_inserter(text_), format, std::forward<Arguments>(arguments)...);
  }

  void flush() {
    out_ << text_;
    text_.clear();
  }

  void beginEvent(char type, Track track, std::string_view quotedName) {
    constexpr std::size_t kFlushBytes = std::size_t{64} * 1024;
    if (text_.size() >= kFlushBytes) flush();
    append(R"({}{{"name":{},"ph":"{}","pid":{},"tid":{},)", std::exchange(separator_, ",\n"),
           quotedName, type, track.process, track.thread);
  }

  void nameProcess(Track track, std::string_view name) {
    beginEvent('M', track, R"("process_name")");
    append(R"("args":{{"name":"{}"}}}})", name);
    beginEvent('M', track, R"("process_sort_index")");
    append(R"("args":{{"sort_index":{}}}}})", track.process);
  }

  void nameThread(Track track, std::string_view name) {
    beginEvent('M', track, R"("thread_name")");
    append(R"("args":{{"name":"{}"}}}})", name);
  }

  /// Names the track when it is first used, so that idle tiles take no room.
  Track trackOf(TileId tile, ContextId worker) {
    const unsigned process = kChipTrack.process + 1 + indexOf(tile) * (target_.workers + 1);
    const Track track = {process, process + 1 + indexOf(worker)};
    if (named_.insert(track.process).second) {
      nameProcess(track, fmt::format("tile {}", indexOf(tile)));
    }
    if (named_.insert(track.thread).second) {
      nameThread(track, fmt::format("worker {}", indexOf(worker)));
    }
    return track;
  }

  const std::string& entryName(Address entry) {
    std::string& name = entryNames_[entry];
    if (name.empty()) name = fmt::format(R"("{:#x}")", entry);
    return name;
  }

  /// Rounded, because viewers keep whole nanoseconds.
  std::uint64_t nanoseconds(Cycles cycles) const {
    const std::uint64_t clock = target_.clockMegahertz;
    return cycles / clock * 1000 + (cycles % clock * 1000 + clock / 2) / clock;
  }

  void appendTimestamp(Cycles cycle) {
    const std::uint64_t time = nanoseconds(cycle);
    append(R"("ts":{}.{:03},)", time / 1000, time % 1000);
  }

  void slice(Track track, std::string_view quotedName, std::string_view category, Cycles begin,
             Cycles end) {
    // A picosecond short. Otherwise a reader's binary arithmetic can make ts + dur pass the next
    // slice's ts, as 0.1 + 0.2 passes 0.3, and viewers drop slices that overlap.
    const std::uint64_t length = nanoseconds(end) - nanoseconds(begin);
    const std::uint64_t picoseconds = length == 0 ? 0 : length * 1000 - 1;
    beginEvent('X', track, quotedName);
    appendTimestamp(begin);
    append(R"("dur":{}.{:06},"cat":"{}","args":{{"begin":{},"cycles":{}}}}})",
           picoseconds / 1'000'000, picoseconds % 1'000'000, category, begin, end - begin);
  }

  /// A line across all the tracks.
  void mark(std::string_view name, Cycles cycle, std::string_view message) {
    beginEvent('i', kChipTrack, quote(name));
    appendTimestamp(cycle);
    append(R"("s":"g","args":{{"cycle":{},"message":{}}}}})", cycle, quote(message));
  }

  void endTracks(std::optional<Cycles>& end, Cycles cycle, std::string_view name) {
    if (end) return;
    end = cycle;
    mark(name, cycle, *omission());
  }

  std::ostream& out_;
  Selection selection_;
  TimelineLimits limits_;
  Target target_;

  std::string text_;
  std::string_view separator_ = "\n";
  std::unordered_map<std::int64_t, std::string> entryNames_;  // Quoted.
  std::unordered_set<unsigned> named_;

  std::uint64_t workerSlices_ = 0;
  std::uint64_t chipSlices_ = 0;
  Cycles lastPhaseEnd_ = 0;
  bool hasFault_ = false;
  bool workersAreFull_ = false;
  std::optional<Cycles> workersEnd_;  // Where a limit first left something out.
  std::optional<Cycles> chipEnd_;
};

}  // namespace

std::unique_ptr<Trace> makeTimeline(std::ostream& out, const TraceFilter& filter,
                                    const TimelineLimits& limits) {
  return std::make_unique<Timeline>(out, filter, limits);
}

}  // namespace tilesim
