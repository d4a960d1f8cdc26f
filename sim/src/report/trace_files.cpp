#include "report/trace_files.hpp"

#include <algorithm>
#include <array>

#include <fmt/core.h>

#include "cli/machine_flags.hpp"
#include "support/names.hpp"
#include "support/parse.hpp"
#include "tilesim/traces/instruction_log.hpp"
#include "tilesim/traces/timeline.hpp"
#include "tilesim/traces/waveform.hpp"

namespace tilesim {
namespace {

struct TraceKind {
  std::string_view extension;
  std::unique_ptr<Trace> (*make)(std::ostream&, const TraceFilter&);
};

constexpr std::array<TraceKind, 3> kKinds = {{
    {".json",
     [](std::ostream& out, const TraceFilter& filter) { return makeTimeline(out, filter); }},
    {".vcd", makeWaveform},
    {".log", makeInstructionLog},
}};

constexpr std::string_view kGzip = ".gz";

const TraceKind& kindOf(const std::string& path) {
  std::string name = lowerCase(path);
  if (name.ends_with(kGzip)) name.resize(name.size() - kGzip.size());
  const auto* kind = std::ranges::find_if(
      kKinds, [&](const TraceKind& each) { return name.ends_with(each.extension); });
  if (kind == kKinds.end()) {
    throw Error(fmt::format("--trace: '{}' must end in {}, with or without {}", path,
                            listOf(namesOf(kKinds, &TraceKind::extension)), kGzip));
  }
  return *kind;
}

TraceFilter readFilter(const Arguments& arguments, const Target& target) {
  for (const std::string_view flag : {"--trace-tiles", "--trace-cycles"}) {
    if (arguments.has(flag) && !arguments.has("--trace")) {
      throw Error(fmt::format("{} needs --trace", flag));
    }
  }
  TraceFilter filter;
  arguments.forEach("--trace-tiles", [&](auto& text) { filter.tiles = parseTiles(text, target); });
  arguments.forEach("--trace-cycles", [&](auto& text) {
    const auto [first, last] = parseRange(text, filter.end - 1);
    filter.begin = first;
    filter.end = last + 1;
  });
  return filter;
}

}  // namespace

FlagGroup traceFlags() {
  return {"Traces",
          {{"--trace", "FILE",
            "a timeline for Perfetto (.json), a waveform (.vcd) or an instruction log (.log); add "
            ".gz to compress; may be repeated",
            true},
           {"--trace-tiles", "all|0,4-7", "default: all in a timeline, and otherwise tile 0"},
           {"--trace-cycles", "A-B", "only these cycles, both ends included"}}};
}

TraceFiles::TraceFiles(const Arguments& arguments, RunSettings& settings, OutputFiles& files)
    : caller_(arguments.caller()) {
  const TraceFilter filter = readFilter(arguments, settings.target);
  for (const std::string& path : arguments.values("--trace")) {
    const TraceKind& kind = kindOf(path);
    Entry entry{files.open(path)};
    if (lowerCase(path).ends_with(kGzip)) {
      entry.gzip = std::make_unique<GzipStream>(entry.file.stream());
    }
    entry.trace = kind.make(entry.gzip ? entry.gzip->stream() : entry.file.stream(), filter);
    for (unsigned tile = 0; tile < settings.target.tiles; ++tile) {
      if (entry.trace->interestIn(TileId{tile}).signals)
        settings.simulation.clocked.push_back(TileId{tile});
    }
    entries_.push_back(std::move(entry));
  }
}

std::vector<Observer*> TraceFiles::observers() const {
  std::vector<Observer*> traces;
  traces.reserve(entries_.size());
  for (const Entry& entry : entries_) traces.push_back(entry.trace.get());
  return traces;
}

void TraceFiles::finish() {
  for (const Entry& entry : entries_) {
    entry.trace->finish();
    if (entry.gzip) entry.gzip->finish();
    if (const auto omission = entry.trace->omission()) {
      caller_.onNote(fmt::format("{}: {}", entry.file.path().string(), *omission));
    }
  }
}

void TraceFiles::keep() {
  finish();
  for (const Entry& entry : entries_) entry.file.commit();
}

void TraceFiles::keepParts() {
  finish();
  for (const Entry& entry : entries_) {
    entry.file.publish();
    if (const auto note = entry.file.noteOnPart()) caller_.onNote(*note);
  }
}

}  // namespace tilesim
