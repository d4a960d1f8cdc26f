#include "run/sweep.hpp"

#include <algorithm>
#include <atomic>
#include <future>
#include <ranges>
#include <thread>

#include <fmt/format.h>

#include "ir/onnx/onnx_model.hpp"
#include "support/shape.hpp"
#include "support/text.hpp"
#include "support/timing.hpp"
#include "tilesim/isa/default_float_mode.hpp"

namespace tilesim {
namespace {

constexpr std::string_view kStatusOk = "ok";

/// What a point's figures come from.
struct Point {
  const RunStatistics& statistics;
  const std::optional<RoundingReport>& rounding;
  const Target& target;
};

struct Column {
  std::string_view name;
  std::string (*cell)(const Point&);
};

template <Phase Kind>
std::string cyclesIn(const Point& run) {
  return fmt::to_string(run.statistics.cycles(Kind));
}

template <auto RoundingErrors::* Figure>
std::string errorFigure(const Point& run) {
  return run.rounding ? fmt::to_string(run.rounding->errors.*Figure) : "";
}

std::string standardError(const Point& run) {
  const auto error = run.rounding ? run.rounding->errors.standardErrorUlp : std::nullopt;
  return error ? fmt::to_string(*error) : "";
}

/// Null unless the run summed rows, and some sums are finite.
const SumErrors* finalSums(const Point& run) {
  if (!run.rounding || run.rounding->growth.empty()) return nullptr;
  return run.rounding->growth.back().rows > 0 ? &run.rounding->growth.back() : nullptr;
}

template <double SumErrors::* Figure>
std::string sumFigure(const Point& run) {
  const SumErrors* const sums = finalSums(run);
  return sums != nullptr ? fmt::to_string(sums->*Figure) : "";
}

template <int Side>
std::string intervalEnd(const Point& run) {
  const SumErrors* const sums = finalSums(run);
  return sums != nullptr && sums->margin ? fmt::to_string(sums->meanError + Side * *sums->margin)
                                         : "";
}

std::string randomBitsUsed(const Point& run) {
  return run.statistics.profile ? fmt::to_string(run.statistics.profile->units.bitsUsed) : "";
}

std::string fullestTileBytes(const Point& run) {
  return fmt::to_string(std::ranges::max(run.statistics.tiles, {}, &TileStatistics::bytes).bytes);
}

std::string overallUtilisation(const Point& run) {
  return fmt::format("{:.6f}", utilisation(totalOf(run.statistics), run.target));
}

constexpr auto kColumns = std::to_array<Column>({
    {"cycles_total", [](const Point& run) { return fmt::to_string(run.statistics.cycles()); }},
    {"cycles_compute", cyclesIn<Phase::Compute>},
    {"cycles_exchange", cyclesIn<Phase::Exchange>},
    {"cycles_sync", cyclesIn<Phase::Sync>},
    {"simulated_seconds",
     [](const Point& run) { return fmt::to_string(simulatedSeconds(run.statistics, run.target)); }},
    {"instructions", [](const Point& run) { return fmt::to_string(run.statistics.instructions); }},
    {"utilisation", overallUtilisation},
    {"fullest_tile_bytes", fullestTileBytes},
    {"mean_error_ulp", errorFigure<&RoundingErrors::meanUlp>},
    {"rms_error_ulp", errorFigure<&RoundingErrors::rmsUlp>},
    {"max_error_ulp", errorFigure<&RoundingErrors::maxUlp>},
    {"rms_error", errorFigure<&RoundingErrors::rms>},
    {"overflowed", errorFigure<&RoundingErrors::overflowed>},
    {"flushed", errorFigure<&RoundingErrors::flushed>},
    {"magnitude_bias_ulp", errorFigure<&RoundingErrors::magnitudeBiasUlp>},
    {"standard_error_ulp", standardError},
    {"mean_sum", sumFigure<&SumErrors::meanSum>},
    {"mean_exact_sum", sumFigure<&SumErrors::meanExact>},
    {"mean_error", sumFigure<&SumErrors::meanError>},
    {"mean_error_low", intervalEnd<-1>},
    {"mean_error_high", intervalEnd<1>},
    {"random_bits_used", randomBitsUsed},
});

SweepRow rowOf(std::string_view status, auto cellFor, std::string_view reason) {
  SweepRow row = {std::string(status)};
  for (const Column& column : kColumns) row.emplace_back(cellFor(column));
  row.emplace_back(reason);
  return row;
}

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

/// A packed row has the point's notes after its cells. Each note starts with one of these marks.
constexpr std::string_view kHolds = "+";
constexpr std::string_view kRefuted =
    "-";  // The setting that it is about had an effect at this point.

/// Works out `compute(i)` for each i below `count`, on some threads of every rank. Rank 0 passes
/// each result to `deliver`, on the calling thread, as soon as it has all those before it. An
/// exception from either ends it all.
void computeInOrder(std::size_t count, unsigned threads, Network& network,
                    const std::function<std::string(std::size_t)>& compute,
                    const std::function<void(const std::string&)>& deliver) {
  // In each round every rank has one index, or in the last perhaps none.
  const std::size_t ranks = network.size();
  const std::size_t rounds = ceilDiv(count, ranks);
  std::vector<std::packaged_task<std::string()>> tasks;
  std::vector<std::future<std::string>> results;
  for (std::size_t index = network.rank(); tasks.size() < rounds; index += ranks) {
    tasks.emplace_back([&, index] { return index < count ? compute(index) : ""; });
    results.push_back(tasks.back().get_future());
  }

  std::atomic<std::size_t> next = 0;
  std::vector<std::jthread> pool;
  while (pool.size() < std::min<std::size_t>(threads, rounds)) {
    pool.emplace_back([&](const std::stop_token& stop) {
      for (std::size_t i = next++; i < rounds && !stop.stop_requested(); i = next++) tasks[i]();
    });
  }

  for (std::size_t round = 0; round < rounds; ++round) {
    std::vector<std::string> outgoing(ranks);
    outgoing[0] = results[round].get();
    const std::vector<std::string> incoming = network.exchange(std::move(outgoing));
    if (network.rank() != 0) continue;
    for (std::size_t i = 0; i < std::min(ranks, count - round * ranks); ++i) deliver(incoming[i]);
  }
}

std::string subjectOf(const Request& request) {
  if (const auto* model = std::get_if<ModelRequest>(&request.subject)) return model->file->path();
  if (const auto* codelet = std::get_if<CodeletRequest>(&request.subject))
    return codelet->files.paths.at(0);
  return std::string(std::get<OperationRequest>(request.subject).operation->name);
}

}  // namespace

Error Sweep::tooManyPoints() {
  return Error(fmt::format("a sweep may have at most {} points", kMaxPoints));
}

Sweep::Sweep(Request request, std::vector<std::string>& notes)
    : request_(std::move(request)), notes_(notes) {
  if (request_.axes.empty()) throw Error("sweep needs --vary NAME=A,B,C");
  inContext(optionName(request_.settings.dialect, "vary"), [&] {
    for (const SweepAxis& axis : request_.axes) addAxis(axis);
  });
  axes_ = std::exchange(request_.axes, {});  // Each point copies the request.
  curves_.title = "Sweep of " + subjectOf(request_);
  curves_.fixed = request_.describe();
  std::erase_if(curves_.fixed, [&](const auto& each) { return varied_.contains(each.first); });
  curves_.figures = rowOf("status", [](const Column& column) { return column.name; }, "reason");

  const Network* network = request_.settings.network;
  if (network != nullptr && network->rank() != 0) return;
  if (const auto& path = request_.recording.csv) csv_ = &files_.open(*path);
  if (const auto& path = request_.recording.report) page_ = &files_.open(*path);
  request_.listInputs(inputs_);
  files_.protect(inputs_);
}

void Sweep::addAxis(const SweepAxis& axis) {
  std::vector<RequestOption> options = optionsIn(jobOptions(request_));
  for (const TargetParameter& parameter : targetParameters()) {
    const auto set = [&parameter](Request& request, const Setting& value) {
      request.changeTarget(parameter.key, value);
    };
    options.push_back({.name = std::string(parameter.key), .placeholder = "N", .set = set});
  }
  // Names that are joined by '+' take each value together.
  std::vector<RequestOption> linked;
  for (const auto part : std::views::split(axis.name, '+')) {
    const std::string_view name(part.begin(), part.end());
    const RequestOption& option = linked.emplace_back(
        findNamed("option or target key", trim(name), options, &RequestOption::name));
    if (option.name == "threads")
      throw Error("the threads are the sweep's own, and change no figure");
    if (!varied_.insert(option.name).second)
      throw Error(fmt::format("{} is given twice", option.name));
  }
  if (linked.empty()) throw Error("an axis needs a name");
  const std::string name = fmt::to_string(fmt::join(namesOf(linked, &RequestOption::name), "+"));
  if (axis.values.empty()) throw Error(fmt::format("{} has no values", name));
  if (size_ * axis.values.size() > kMaxPoints) throw tooManyPoints();
  size_ *= axis.values.size();
  axisOptions_.push_back(std::move(linked));
  curves_.settings.push_back(name);
}

SweepRow Sweep::columns() const {
  SweepRow names = curves_.settings;
  names.insert(names.end(), curves_.figures.begin(), curves_.figures.end());
  return names;
}

SweepRow Sweep::runPoint(std::size_t index, unsigned threads) {
  throwIfSet(request_.settings.simulation.stop);
  std::vector<const Setting*> values(axes_.size());
  for (std::size_t i = axes_.size(); i-- > 0; index /= axes_[i].values.size()) {
    values[i] = &axes_[i].values[index % axes_[i].values.size()];
  }
  SweepRow row = namesOf(values, &Setting::text);
  const auto add = [&](const SweepRow& cells, std::string_view prefix) {
    for (const std::string& cell : cells) row.push_back(std::string(prefix) + cell);
  };
  try {
    Request request = request_;
    request.settings.network = nullptr;
    request.settings.simulation.threads = threads;
    for (std::size_t i = 0; i < values.size(); ++i) {
      for (const RequestOption& option : axisOptions_[i]) request.set(option, *values[i]);
    }
    const Job job = prepare(request, inputs_);
    const Result result = runJob(job);
    const Point point{result.statistics, result.rounding, job.settings.target};
    if (!result.badEndings.empty()) throw Error(result.badEndings.front().message);
    add(rowOf(
            result.mismatch ? "mismatch" : kStatusOk,
            [&](const Column& column) { return column.cell(point); }, result.mismatch.value_or("")),
        "");
    add(namesOf(job.notes, harmless), kHolds);
    add(namesOf(result.notes, harmless), kHolds);
    add(result.idleNotes, kHolds);
    add(result.refutedNotes, kRefuted);
    // A seed that one run ignores is harmless, but equal rows would look like a small variance.
    for (const char* option : {"seed", "modifier", "seeding", "rng-state"}) {
      if (!varied_.contains(option) || job.settings.isStrict) continue;
      add({fmt::format("{} changed nothing, since nothing used random bits; use a random "
                       "operation, or stochastic rounding",
                       option)},
          result.isRandom ? kRefuted : kHolds);
    }
  } catch (const Interrupted&) {
    throw;
  } catch (const Error& error) {
    add(rowOf("failed", [](const Column& /*column*/) { return ""; }, harmless(error.what())), "");
  }
  return row;
}

void Sweep::addRow(SweepRow row) {
  files_.protect(inputs_);
  const std::size_t cells = curves_.settings.size() + curves_.figures.size();
  for (const std::string& note : std::span(row).subspan(cells)) {
    pointNotes_.try_emplace(note.substr(1), true).first->second &= note.starts_with(kHolds);
  }
  row.resize(cells);
  failures_ += row[curves_.settings.size()] == kStatusOk ? 0 : 1;
  curves_.rows.push_back(std::move(row));
  if (csv_ == nullptr) return;
  csv_->stream() << csvLine(curves_.rows.back());
  // Errors alone may yet end in a refusal, which leaves no file.
  if (failures_ < curves_.rows.size()) csv_->publish();
}

void Sweep::tellNotes() {
  for (const auto& [note, holds] : pointNotes_) {
    if (holds) notes_.push_back(curves_.notes.emplace_back(note));
  }
}

const Curves& Sweep::run(const std::function<void(const SweepRow&)>& onRow) {
  const DefaultFloatMode hostMode;
  const RunSettings& settings = request_.settings;
  const unsigned threads = settings.simulation.threads != 0 ? settings.simulation.threads
                                                            : std::thread::hardware_concurrency();
  const auto threadsAPoint = static_cast<unsigned>(std::max<std::size_t>(threads / size_, 1));
  if (csv_ != nullptr) csv_->stream() << csvLine(columns());
  try {
    Network alone;
    computeInOrder(
        size_, threads, settings.network != nullptr ? *settings.network : alone,
        [&](std::size_t index) { return packRow(runPoint(index, threadsAPoint)); },
        [&](const std::string& bytes) {
          addRow(unpackRow(bytes));
          onRow(curves_.rows.back());
        });
  } catch (const Interrupted&) {
    tellNotes();
    if (const auto note = csv_ != nullptr ? csv_->noteOnPart() : std::nullopt)
      notes_.push_back(*note);
    throw;
  }

  const auto failedLikeTheFirst = [&](const SweepRow& row) {
    return row[axes_.size()] == "failed" && row.back() == curves_.rows[0].back();
  };
  if (curves_.rows.size() > 1 && std::ranges::all_of(curves_.rows, failedLikeTheFirst)) {
    throw Error(curves_.rows[0].back());
  }
  tellNotes();
  if (page_ != nullptr) writeCurves(page_->stream(), curves_);
  files_.commit();
  return curves_;
}

}  // namespace tilesim
