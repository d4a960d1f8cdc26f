#include "tilesim/traces/timeline.hpp"

#include <array>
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

// A tile's tracks after those of its workers.
constexpr unsigned kSupervisor = 0;
constexpr unsigned kSendPort = 1;
constexpr unsigned kReceivePort = 2;
constexpr std::array kTrackNames{"supervisor", "send", "receive"};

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
    const bool isShown = selection_.has(tile);
    return {.workers = isShown && !workersEnd_, .messages = isShown && !messagesEnd_};
  }

  void onStart(const Target& target, const Program& program) override {
    target_ = target;
    entryNames_.clear();
    for (const auto& [name, value] : program.globals) entryNames_.try_emplace(value, quote(name));
  }

  void onWorker(const WorkerEvent& event) override {
    if (!admit(event)) return;
    slice(trackOf(event.tile, indexOf(event.worker)), entryName(event.entry), "vertex", event.begin,
          event.end, event.accounts);
  }

  void onSupervisor(const WorkerEvent& event) override {
    if (!admit(event)) return;
    slice(trackOf(event.tile, target_.workers + kSupervisor), R"("supervisor")", "supervisor",
          event.begin, event.end, event.accounts);
  }

  void onMessage(const MessageEvent& event) override {
    if (messageSlices_ >= limits_.messageSlices) {
      return endTracks(messagesEnd_, event.arrived, "message tracks end");
    }
    const auto& [source, words, destinations] = event.message;
    const auto onPort = [&](TileId tile, unsigned port, Cycles begin, std::string_view peer) {
      if (!selection_.has(tile) || !selection_.overlaps(begin, begin + event.length)) return;
      ++messageSlices_;
      slice(trackOf(tile, target_.workers + port),
            fmt::format(R"("{} bytes {}")", 4 * event.message.words, peer), "message", begin,
            begin + event.length);
    };
    onPort(source.tile, kSendPort, event.sent,
           destinations.size() == 1 ? fmt::format("to tile {}", indexOf(destinations[0].tile))
                                    : fmt::format("to {} tiles", destinations.size()));
    const std::string sender = fmt::format("from tile {}", indexOf(source.tile));
    for (const TileAddress& destination : destinations) {
      onPort(destination.tile, kReceivePort, event.arrived - event.length, sender);
    }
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
    slice(kChipTrack, quote(event.name.empty() ? kind : event.name), kind, event.begin, event.end,
          event.accounts);
    countUtilisation(event);
    countersEnd_ = event.end;
  }

  /// The first is the one that the run reports. It is marked whatever the filter says, because it
  /// is why the timeline stops.
  void onFault(const FaultReport& report) override {
    if (!std::exchange(hasFault_, true)) mark("fault", report.cycle, describe(report));
  }

  void finish() override {
    if (countersEnd_) countUtilisation({Phase::Sync, "", *countersEnd_, *countersEnd_});
    append(R"({}],"otherData":{{"format":{},"clock_mhz":{},"tiles":{},"workers":{})", '\n',
           kFormatVersion, target_.clockMegahertz, target_.tiles, target_.workers);
    if (const auto note = omission()) append(R"(,"omitted":{})", quote(*note));
    text_ += "},\"displayTimeUnit\":\"ns\"}\n";
    flush();
  }

  std::optional<std::string> omission() const override {
    std::vector<std::string> parts;
    if (workersEnd_) parts.push_back(fmt::format("its worker tracks at cycle {}", *workersEnd_));
    if (messagesEnd_) parts.push_back(fmt::format("its messages at cycle {}", *messagesEnd_));
    if (chipEnd_) parts.push_back(fmt::format("its chip track at cycle {}", *chipEnd_));
    if (parts.empty()) return std::nullopt;
    return fmt::format(
        "to stay small enough for a browser, the timeline ends {}; trace fewer tiles or a window "
        "of cycles to see the rest",
        fmt::join(parts, " and "));
  }

 private:
  /// Whether the timeline wants a context's slice, and has room for it.
  bool admit(const WorkerEvent& event) {
    if (!selection_.has(event.tile) || !selection_.overlaps(event.begin, event.end)) return false;
    if (workersAreFull_) endTracks(workersEnd_, lastPhaseEnd_, "worker tracks end");
    ++workerSlices_;
    return !workersAreFull_;
  }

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

  /// A tile's rows are its workers, its supervisor and its ports. A track is named when it is first
  /// used, so that idle tiles take no room.
  Track trackOf(TileId tile, unsigned row) {
    const unsigned rows = target_.workers + kTrackNames.size();
    const unsigned process = kChipTrack.process + 1 + indexOf(tile) * (rows + 1);
    const Track track = {process, process + 1 + row};
    if (named_.insert(track.process).second) {
      nameProcess(track, fmt::format("tile {}", indexOf(tile)));
    }
    if (named_.insert(track.thread).second) {
      nameThread(track, row < target_.workers ? fmt::format("worker {}", row)
                                              : kTrackNames.at(row - target_.workers));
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
             Cycles end, const Accounts& accounts = {}) {
    // A picosecond short. Otherwise a reader's binary arithmetic can make ts + dur pass the next
    // slice's ts, as 0.1 + 0.2 passes 0.3, and viewers drop slices that overlap.
    const std::uint64_t length = nanoseconds(end) - nanoseconds(begin);
    const std::uint64_t picoseconds = length == 0 ? 0 : length * 1000 - 1;
    beginEvent('X', track, quotedName);
    appendTimestamp(begin);
    append(R"("dur":{}.{:06},"cat":"{}","args":{{"begin":{},"cycles":{})", picoseconds / 1'000'000,
           picoseconds % 1'000'000, category, begin, end - begin);
    for (const Cause cause : kCauses) {
      if (accounts[cause] != 0) append(R"(,"{}":{})", nameOf(cause), accounts[cause]);
    }
    text_ += "}}";
  }

  /// The values hold until the next phase.
  void countUtilisation(const PhaseEvent& event) {
    const double tileCycles = static_cast<double>(event.end - event.begin) * target_.tiles;
    const double percent =
        tileCycles == 0 ? 0 : 100 * static_cast<double>(event.busyTileCycles) / tileCycles;
    beginEvent('C', kChipTrack, R"("utilisation")");
    appendTimestamp(event.begin);
    append(R"("args":{{"percent":{:.2f},"tiles computing":{}}}}})", percent, event.computingTiles);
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
  std::uint64_t messageSlices_ = 0;
  Cycles lastPhaseEnd_ = 0;
  std::optional<Cycles> countersEnd_;
  bool hasFault_ = false;
  bool workersAreFull_ = false;
  std::optional<Cycles> workersEnd_;  // Where a limit first left something out.
  std::optional<Cycles> messagesEnd_;
  std::optional<Cycles> chipEnd_;
};

}  // namespace

std::unique_ptr<Trace> makeTimeline(std::ostream& out, const TraceFilter& filter,
                                    const TimelineLimits& limits) {
  return std::make_unique<Timeline>(out, filter, limits);
}

}  // namespace tilesim
