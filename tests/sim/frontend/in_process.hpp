#pragma once

#include <string>
#include <utility>
#include <vector>

#include "report/recorder.hpp"
#include "run/sweep.hpp"

// Jobs within the caller's process, as Python runs them.
namespace tilesim {

using Options = std::vector<std::pair<std::string, Setting>>;

inline Request requestFor(std::string_view operation, const Options& options,
                          OptionGroups (*groups)(const Request&) = runOptions) {
  Request request{OperationRequest{&findOperation(operation)}};
  const std::vector<RequestOption> known = optionsIn(groups(request));
  for (const auto& [name, value] : options) {
    request.set(findNamed("option", name, known, &RequestOption::name), value);
  }
  return request;
}

/// The output and both summaries, without the host's times, which no two runs share.
inline std::string resultOf(const Request& request) {
  InputPaths inputs;
  std::vector<std::string> notes;
  Job job = prepare(request, inputs);
  Recorder recorder(request, job, inputs, notes);
  Summary summary = recorder.save(runJob(job, recorder.watchers()), {});
  recorder.commit();
  if (summary.mismatch) throw Error(*summary.mismatch);
  summary.seconds = {};
  summary.totalSeconds = 0;
  const std::span<const std::byte> bytes = summary.outputs.at(0).bytes();
  return std::string(reinterpret_cast<const char*>(bytes.data()), bytes.size()) + asJson(summary) +
         asTable(summary);
}

inline std::vector<SweepRow> rowsOf(std::string_view operation, const Options& options) {
  std::vector<std::string> notes;
  return Sweep(requestFor(operation, options, sweepOptions), notes)
      .run([](const SweepRow&) {})
      .rows;
}

}  // namespace tilesim
