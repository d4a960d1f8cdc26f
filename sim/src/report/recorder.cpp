#include "report/recorder.hpp"

#include <algorithm>
#include <array>
#include <sstream>

#include <boost/iostreams/filter/gzip.hpp>
#include <boost/iostreams/filtering_stream.hpp>

#include "run/stored_settings.hpp"
#include "tilesim/codelets/builtins.hpp"
#include "tilesim/isa/default_float_mode.hpp"
#include "tilesim/traces/instruction_log.hpp"
#include "tilesim/traces/timeline.hpp"
#include "tilesim/traces/waveform.hpp"

namespace tilesim {
namespace {

namespace io = boost::iostreams;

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
    throw Error(fmt::format("the trace '{}' must end in {}, with or without {}", path,
                            listOf(namesOf(kKinds, &TraceKind::extension)), kGzip));
  }
  return *kind;
}

bool namesLog(const std::string& path) { return kindOf(path).extension == ".log"; }

TraceFilter filterOf(const Recording& recording, const RunSettings& settings) {
  const auto name = [&](std::string_view option) { return optionName(settings.dialect, option); };
  if (recording.traces.empty() && (recording.traceTiles || recording.traceCycles)) {
    throw Error(fmt::format(
        "{} needs {}", name(recording.traceTiles ? "trace-tiles" : "trace-cycles"), name("trace")));
  }
  if (recording.isLogReadable && std::ranges::none_of(recording.traces, namesLog)) {
    throw Error(fmt::format("{} needs {}", name("trace-readable"),
                            spell(settings.dialect, "trace", "FILE.log")));
  }
  TraceFilter filter;
  if (const auto& tiles = recording.traceTiles) {
    filter.tiles = inContext(name("trace-tiles"), [&] { return tilesIn(*tiles, settings.target); });
  }
  if (const auto& cycles = recording.traceCycles) {
    filter.begin = cycles->first;
    filter.end = cycles->last + 1;
  }
  return filter;
}

std::unique_ptr<std::ostream> compressInto(std::ostream& out) {
  auto gzip = std::make_unique<io::filtering_ostream>();
  gzip->push(io::gzip_compressor(io::gzip::best_speed));
  gzip->push(out);
  gzip->exceptions(std::ios::badbit);  // Lets the `Error` of a failed write through.
  return gzip;
}

}  // namespace

std::optional<std::string> findSource(const Request& request, const std::string& name) {
  constexpr std::size_t kMaxSourceBytes = std::size_t{16} << 20;
  const auto* codelet = std::get_if<CodeletRequest>(&request.subject);
  if (codelet != nullptr && codelet->files.contents.contains(name))
    return codelet->files.contents.at(name);
  if (codelet == nullptr ||
      std::ranges::count(codelet->files.paths, std::filesystem::path(name)) == 0) {
    if (const std::optional<Source> builtin = findBuiltinSource(name)) return builtin->text;
  }
  // A line marker can name any file, and a pipe cannot be read again.
  std::error_code unreadable;
  if (std::filesystem::file_size(name, unreadable) > kMaxSourceBytes) return std::nullopt;
  return readTextFile(name, kMaxSourceBytes);
}

Recorder::Recorder(const Request& request, Job& job, const InputPaths& inputs,
                   std::vector<std::string>& notes)
    : request_(request), job_(job), notes_(notes) {
  const Recording& recording = request.recording;
  openTraces(job.settings);
  for (const auto& [name, path] : recording.outputs) {
    if (!path) continue;
    OutputFile*& file = outputs_[job.outputIndex(name)];
    if (file != nullptr) throw Error(fmt::format("the output '{}' is given twice", name));
    file = &files_.open(*path, FileKind::Array);
  }
  if (recording.report) reportFile_ = &files_.open(*recording.report);
  if (const auto& path = recording.randomStates)
    statesFile_ = &files_.open(*path, FileKind::GeneratorStates);
  files_.protect(inputs);
  if (recording.report || recording.wantsPage) report_.emplace();
  job.settings.simulation.profile = recording.profiles || report_;
  std::ranges::copy(job.notes, std::back_inserter(notes));
}

void Recorder::openTraces(RunSettings& settings) {
  const TraceFilter filter = filterOf(request_.recording, settings);
  for (const std::string& path : request_.recording.traces) {
    const TraceKind& kind = kindOf(path);
    auto& [file, gzip, trace] = traces_.emplace_back(TraceFile{files_.open(path)});
    if (lowerCase(path).ends_with(kGzip)) gzip = compressInto(file.stream());
    std::ostream& out = gzip ? *gzip : file.stream();
    trace = request_.recording.isLogReadable && namesLog(path)
                ? makeReadableLog(out, std::bind_front(findSource, std::cref(request_)), filter)
                : kind.make(out, filter);
    for (unsigned tile = 0; tile < settings.target.tiles; ++tile) {
      if (trace->interestIn(TileId{tile}).signals)
        settings.simulation.clocked.push_back(TileId{tile});
    }
  }
}

Watchers Recorder::watchers() {
  Watchers watchers{.findings = request_.recording.checks ? &findings_ : nullptr};
  for (const TraceFile& each : traces_) watchers.observers.push_back(each.trace.get());
  if (report_) watchers.observers.push_back(&*report_);
  return watchers;
}

void Recorder::finishTraces() {
  for (auto& [file, gzip, trace] : traces_) {
    trace->finish();
    if (gzip) io::close(static_cast<io::filtering_ostream&>(*gzip));
    if (const auto omission = trace->omission()) {
      notes_.push_back(fmt::format("{}: {}", file.path().string(), *omission));
    }
  }
}

void Recorder::keepBuffers(const CodeletFault& fault) {
  for (const auto& [name, array] : fault.remains().buffers) {
    const auto found = outputs_.find(job_.outputIndex(name));
    if (found == outputs_.end()) continue;
    OutputFile& file = *found->second;
    writeNpy(file.stream(), array);
    file.publish();
    if (const auto note = file.noteOnPart()) notes_.push_back(*note);
  }
}

void Recorder::keepTraces(const Error& error) {
  const bool isFault = dynamic_cast<const TileFault*>(&error) != nullptr;
  if (!isFault && dynamic_cast<const Interrupted*>(&error) == nullptr) return;
  if (const auto* fault = dynamic_cast<const CodeletFault*>(&error)) keepBuffers(*fault);
  finishTraces();
  for (const TraceFile& each : traces_) {
    isFault ? each.file.commit() : each.file.publish();
    if (const auto note = each.file.noteOnPart()) notes_.push_back(*note);
  }
}

Summary Recorder::save(Result result, const Stopwatch& sinceStart) {
  const DefaultFloatMode hostMode;
  const Recording& recording = request_.recording;
  Summary summary{std::move(result), job_};
  std::ranges::copy(summary.notes, std::back_inserter(notes_));
  std::ranges::copy(summary.idleNotes, std::back_inserter(notes_));
  summary.outputFiles.resize(summary.outputs.size());
  for (const auto& [index, file] : outputs_) {
    writeNpy(file->stream(), summary.outputs[index]);
    summary.outputFiles[index] = file->path();
  }
  if (statesFile_ != nullptr) {
    writeRandomStates(statesFile_->stream(), summary.randomStates, job_.settings.target);
  }
  if (const std::optional<Profile>& profile = summary.statistics.profile) {
    summary.source = annotateSource(*profile, std::bind_front(findSource, std::cref(request_)));
  }
  std::ranges::copy(summary.badEndings, std::back_inserter(findings_));
  if (recording.checks || !findings_.empty()) summary.findings = findings_;
  summary.traceFiles = recording.traces;
  summary.showsProfile = recording.profiles;
  summary.showsReplicas = std::holds_alternative<ModelRequest>(request_.subject) ||
                          job_.settings.replicas > 1 || request_.randomStates ||
                          recording.randomStates;
  summary.totalSeconds = sinceStart.seconds();
  if (report_) {
    std::ostringstream page;
    writeReport(page, request_, summary, *report_);
    summary.page = std::move(page).str();
  }
  if (reportFile_ != nullptr) {
    reportFile_->stream() << summary.page;
    summary.reportFile = reportFile_->path();
  }

  throwIfSet(job_.settings.simulation.stop);
  finishTraces();
  files_.close();
  summary.totalSeconds = sinceStart.seconds();
  return summary;
}

}  // namespace tilesim
