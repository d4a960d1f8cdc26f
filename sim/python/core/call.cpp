#include "call.hpp"

#include "cli/machine_flags.hpp"
#include "codelet_check.hpp"
#include "ir/onnx/onnx_model.hpp"
#include "report/runner.hpp"
#include "run/sweeper.hpp"
#include "run/target_file.hpp"

namespace tilesim::python {
namespace {

py::list toTexts(const std::vector<std::string>& lines) {
  py::list texts;
  for (const std::string& line : lines) texts.append(toText(line));
  return texts;
}

py::list describePorts(const std::vector<onnx_import::Port>& ports) {
  py::list list;
  for (const onnx_import::Port& port : ports) {
    list.append(py::make_tuple(toText(port.name), nameOf(port.type), port.hasDefault));
  }
  return list;
}

Summary simulateWithoutGil(const Arguments& arguments, const Workload& workload) {
  const py::gil_scoped_release release;
  const Stopwatch stopwatch;
  PreparedJob job = workload.prepare(arguments);
  job.outputPaths.clear();  // --out only says which buffers are results.
  Runner runner(arguments, std::move(job), stopwatch);
  try {
    Summary summary = runner.run({});
    runner.commit();
    return summary;
  } catch (const TileFault&) {
    // They often show its cause.
    for (const Finding& finding : runner.findings()) arguments.caller().onNote(finding.message);
    throw;
  }
}

}  // namespace

Call::Call(std::vector<std::string> words, const std::map<std::string, py::bytes>& files)
    : words_(std::move(words)),
      caller_{[this](std::string_view note) { notes_.emplace_back(note); }, network_, &stop_} {
  for (const auto& [name, bytes] : files) {
    caller_.memoryFiles.emplace(name, std::string_view(contents_.emplace_back(bytes)));
  }
  const std::string command = words_.at(0);
  words_.erase(words_.begin());
  if (command == "target") {
    syntax_.groups = {targetFlags()};
  } else if (command == "verify") {
    syntax_ = codeletCheckSyntax();
  } else {
    workload_ = command == "exec" ? codeletWorkload() : takeWorkload(words_).value();
    syntax_ = command == "sweep" ? sweepSyntax(*workload_) : runnerSyntax(command, *workload_);
  }
}

std::vector<Flag> Call::flags() const { return flagsOf(syntax_.groups); }

Arguments Call::arguments() const { return {words_, syntax_, caller_}; }

py::list Call::notes() const { return toTexts(notes_); }

py::tuple Call::simulate() {
  Summary summary = simulateWithoutGil(arguments(), workload_.value());
  const std::string json = asJson(summary);
  const std::string table = asTable(summary);
  py::dict outputs;
  for (Summary::Output& output : summary.outputs) {
    outputs[toText(output.name)] = toNumpy(std::move(output.array));
  }
  return py::make_tuple(outputs, json, toText(table));
}

py::list Call::sweep() {
  std::vector<SweepRow> rows;
  {
    const py::gil_scoped_release release;
    const Arguments parsed = arguments();
    Sweeper sweeper(parsed, workload_.value());
    rows.push_back(sweeper.columns());
    sweeper.run([&](const SweepRow& row) { rows.push_back(row); });
  }
  py::list table;
  for (const SweepRow& row : rows) table.append(toTexts(row));
  return table;
}

py::tuple Call::ports() const {
  const auto model = [&] {
    const py::gil_scoped_release release;
    return onnx_import::OnnxModel(arguments().open(words_.at(0)));
  }();
  return py::make_tuple(describePorts(model.inputs()), describePorts(model.outputs()));
}

std::string Call::target() const { return targetFileText(readTarget(arguments())); }

}  // namespace tilesim::python
