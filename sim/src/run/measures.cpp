// The figures that are worked out from a run: its rounding errors, and its use of the chip.

#include <algorithm>

#include "ops/rounding_errors.hpp"
#include "run/plan.hpp"

namespace tilesim {
namespace {

/// The input as every replica had it in turn.
SharedArray onEachReplica(const SharedArray& input, Shape shape, unsigned replicas) {
  if (replicas > 1) shape.insert(shape.begin(), replicas);
  if (input->size() == countElements(shape)) return input;
  const auto all = std::make_shared<HostArray>(input->type(), shape);
  all->originals = input->originals;
  for (std::size_t done = 0; done < all->bytes().size(); done += input->bytes().size()) {
    std::ranges::copy(input->bytes(), &all->bytes()[done]);
  }
  return all;
}

/// Whether every replica has the same elements.
bool repeats(const HostArray& array, unsigned replicas) {
  const std::span<const std::byte> bytes = array.bytes();
  const std::size_t share = bytes.size() / replicas;
  return std::ranges::equal(bytes.subspan(share), bytes.first(bytes.size() - share));
}

/// One replica's share of an array that has its elements once, or for each replica in turn.
SharedArray shareOf(const HostArray& all, Shape shape, unsigned replica) {
  const auto share = std::make_shared<HostArray>(all.type(), std::move(shape));
  const std::size_t first = all.size() == share->size() ? 0 : replica * share->size();
  std::ranges::copy(all.bytes().subspan(first * sizeOf(all.type()), share->bytes().size()),
                    share->bytes().begin());
  for (std::size_t i = 0; !all.originals.empty() && i < share->size(); ++i)
    share->originals.push_back(all.originals[(first + i) % all.originals.size()]);
  return share;
}

}  // namespace

std::optional<RoundingReport> measureRounding(const Job& job, const Result& result,
                                              const std::optional<RoundedOutput>& rounded,
                                              std::optional<unsigned> replica) {
  const RunSettings& settings = job.settings;
  std::vector<SharedArray> shares;
  // The array is output `index`, or has as many elements.
  const auto part = [&](const HostArray* all, std::size_t index) -> const HostArray& {
    if (!replica) return *all;
    const Shape shape = shapeOnOneReplica(result.outputs[index], settings.replicas);
    return *shares.emplace_back(shareOf(*all, shape, *replica));
  };
  for (std::size_t i = 0; i < job.outputs.size(); ++i) {
    if (const SharedArray& exact = job.outputs[i].exact) {
      RoundingReport report{
          .errors =
              reportCast({part(exact.get(), i)}, {part(&result.outputs[i], i)}, {}).value().errors,
          .output = i};
      if (!replica && repeats(*exact, settings.replicas) &&
          repeats(result.outputs[i], settings.replicas))
        report.errors.discountCopies(settings.replicas);
      return report;
    }
  }
  if (!rounded) return std::nullopt;
  const std::size_t index = rounded->index;
  const HostArray& output = part(&result.outputs[index], index);
  std::vector<SharedArray> inputs;
  for (const auto& [input, shape] : rounded->inputs) {
    inputs.push_back(replica ? shareOf(*input, shape, *replica)
                             : onEachReplica(input, shape, settings.replicas));
  }
  ReportCall call{*rounded->options, *inputs.front(), output};
  if (settings.floatMode.stochasticRounding) call.stochastic = settings.target.units.rounding;
  for (const SharedArray& input : inputs) call.inputs.push_back(input.get());
  for (const auto& [input, shape] : rounded->inputs) call.shapes.push_back(shape);
  call.target = settings.target;
  if (rounded->hasSideOutput) call.sideOutput = &part(&result.outputs[index + 1], index + 1);
  if (!replica && repeats(call.input, settings.replicas) && repeats(output, settings.replicas)) {
    call.copies = settings.replicas;
  }
  std::optional<RoundingReport> report = rounded->operation->report(call);
  if (!report) return std::nullopt;
  report->errors.discountCopies(call.copies);
  report->output = index;
  return report;
}

std::optional<RoundingReport> roundingOnReplica(const Job& job, const Result& result,
                                                unsigned replica) {
  return measureRounding(job, result, findRoundedOutput(std::get<ModelWork>(job.work)), replica);
}

double utilisation(const StepStatistics& step, const Target& target) {
  const double tileCycles = static_cast<double>(step.cycles) * target.tiles;
  return tileCycles == 0 ? 0 : static_cast<double>(step.busyTileCycles) / tileCycles;
}

double shareOfMatrixPeak(const RunStatistics& statistics, const Target& target) {
  const double peak = static_cast<double>(statistics.cycles()) * target.tiles * kMatrixUnits;
  return peak == 0 ? 0 : static_cast<double>(statistics.matrix.unitIssues) / peak;
}

StepStatistics totalOf(const RunStatistics& statistics) {
  StepStatistics total{.cycles = statistics.cycles()};
  for (const StepStatistics& step : statistics.steps) total.busyTileCycles += step.busyTileCycles;
  return total;
}

double simulatedSeconds(const RunStatistics& statistics, const Target& target) {
  return static_cast<double>(statistics.cycles()) / (target.clockMegahertz * 1e6);
}

}  // namespace tilesim
