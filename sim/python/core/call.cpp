// Filling in a request, and running it.

#include <sstream>

#include "bindings.hpp"
#include "ir/onnx/onnx_model.hpp"
#include "report/recorder.hpp"
#include "run/stored_settings.hpp"
#include "run/sweep.hpp"

namespace tilesim::python {
namespace {

/// The package passes only these kinds, with text as bytes.
Setting settingOf(const py::handle& value) {
  if (py::isinstance<py::bool_>(value)) return value.cast<bool>();
  if (py::isinstance<py::float_>(value)) return value.cast<double>();
  if (py::isinstance<py::bytes>(value)) return value.cast<std::string>();
  if (py::isinstance<py::int_>(value)) {
    return value < py::int_(0) ? Setting(value.cast<std::int64_t>()) : value.cast<std::uint64_t>();
  }
  Setting::List items;
  for (const py::handle& item : value) items.push_back(settingOf(item));
  return items;
}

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

std::vector<RequestOption> optionsOf(const Call& call, std::string_view command) {
  if (command == "run") return optionsIn(runOptions(call.request));
  return optionsIn(command == "sweep" ? sweepOptions(call.request) : verifyOptions(call.request));
}

/// Returns its inputs, and its outputs. Each is its name, its type and whether it has a default.
py::tuple openModel(Call& call, const std::string& path, const std::optional<py::bytes>& contents) {
  const FileSource source{path, contents ? std::optional(call.hold(*contents)) : std::nullopt};
  auto& file = std::get<ModelRequest>(call.request.subject).file;
  {
    const py::gil_scoped_release release;
    file = std::make_shared<onnx_import::OnnxModel>(InputFile(source));
  }
  return py::make_tuple(describePorts(file->inputs()), describePorts(file->outputs()));
}

void addSource(Call& call, const std::string& path, const std::optional<std::string>& text) {
  AssemblyFiles& files = std::get<CodeletRequest>(call.request.subject).files;
  files.paths.emplace_back(path);
  if (text) files.contents.emplace(path, *text);
}

/// `role` is "input", "per-replica", "expect" or "exact". Messages call the array by its label.
void addArray(Call& call, std::string_view role, const std::string& name, const std::string& label,
              const std::string& descr, const Shape& shape, const py::bytes& elements) {
  const ArrayRequest array{.name = name,
                           .file = {{label, call.hold(elements)}},
                           .layout = {{descr, false, shape}},
                           .isPerReplica = role == "per-replica"};
  if (role == "exact") {
    call.request.exact = array;
  } else {
    (role == "expect" ? call.request.expected : call.request.inputs).push_back(array);
  }
}

void addZeroedResult(Call& call, const std::string& name, const std::string& type,
                     const py::handle& shape) {
  inContext(name, [&] {
    call.request.inputs.push_back(
        {.name = name, .declared = {{parseTypeName(type), settingOf(shape).shape()}}});
  });
  call.request.recording.outputs.emplace_back(name, std::nullopt);
}

Summary runAndSave(Call& call, const std::shared_ptr<Job>& job, Recorder& recorder,
                   const Stopwatch& sinceStart) {
  try {
    const Watchers watchers = recorder.watchers();
    Summary summary = recorder.save(
        call.device ? call.device->run(job, watchers) : runJob(*job, watchers), sinceStart);
    std::ranges::for_each(summary.outputs, &HostArray::load);
    recorder.commit();
    return summary;
  } catch (const Error& error) {
    recorder.keepTraces(error);
    // They often show the cause of a fault.
    for (const Finding& finding : recorder.findings()) call.notes.push_back(finding.message);
    throw;
  }
}

/// The outputs by name, the summary as JSON and as a table, any report, whether the run used random
/// bits, and whether it has a mismatch or findings.
py::tuple simulate(Call& call) {
  std::optional<py::gil_scoped_release> release(std::in_place);
  const Stopwatch stopwatch;
  InputPaths inputs;
  const auto job = std::make_shared<Job>(prepare(call.request, inputs));
  Recorder recorder(call.request, *job, inputs, call.notes);
  Summary summary = runAndSave(call, job, recorder, stopwatch);
  const std::string json = asJson(summary);
  const std::string table = asTable(summary);
  release.reset();

  py::dict outputs;
  for (std::size_t i = 0; i < job->outputs.size(); ++i) {
    outputs[toText(job->outputs[i].name)] = toNumpy(std::move(summary.outputs[i]));
  }
  return py::make_tuple(outputs, json, toText(table), toText(summary.page), summary.isRandom,
                        summary.mismatch || (summary.findings && !summary.findings->empty()));
}

/// The names of the columns, the rows, and the page of curves.
py::tuple sweep(Call& call) {
  std::optional<py::gil_scoped_release> release(std::in_place);
  Sweep points(call.request, call.notes);
  const Curves& curves = points.run([](const SweepRow& /*row*/) {});
  std::ostringstream page;
  writeCurves(page, curves);
  release.reset();

  py::list rows;
  for (const SweepRow& row : curves.rows) rows.append(toTexts(row));
  return py::make_tuple(toTexts(points.columns()), rows, toText(page.view()));
}

void writeFile(const std::string& path, const std::string& text) {
  OutputFiles files;
  files.open(path).stream() << text;
  files.commit();
}

void bindDevice(py::module_& module) {
  py::class_<Device, std::shared_ptr<Device>>(module, "Device")
      .def(py::init([](const Call& call) { return std::make_shared<Device>(call.request); }))
      .def_readwrite("cycles", &Device::cycles)
      .def("call",
           [](std::shared_ptr<Device> self, std::string_view name, bool ownSeed) {
             // The package has the exact name, and `findOperation` is slow for a loop.
             const Operation& operation = *std::ranges::find(operations(), name, &Operation::name);
             return std::make_unique<Call>(std::move(self), operation, ownSeed);
           })
      .def("target", [](const Device& self) { return targetFileText(self.target()); })
      .def("random_states", [](const Device& self) {
        std::ostringstream text;
        writeRandomStates(text, std::array{self.randomState()}, self.target());
        return std::move(text).str();
      });
  module.def("write_file", writeFile);
}

}  // namespace

Call::Call(std::shared_ptr<Device> chip, const Operation& operation, bool ownSeed)
    : request(chip->requestFor(operation, ownSeed)), device(std::move(chip)) {}

Call::Call(decltype(Request::subject) subject) : request{std::move(subject)} {
  request.settings.dialect = Dialect::Python;
  request.settings.simulation.stop = &stop;
}

py::class_<Call> bindCalls(py::module_& module) {
  bindDevice(module);
  py::class_<RequestOption>(module, "Keyword")
      .def_readonly("name", &RequestOption::name)
      .def_readonly("placeholder", &RequestOption::placeholder)
      .def_readonly("help", &RequestOption::help)
      .def_readonly("repeats", &RequestOption::repeats)
      .def_property_readonly("keyword", [](const RequestOption& self) {
        return optionName(Dialect::Python, self.name);
      });

  return py::class_<Call>(module, "Call")
      .def(py::init([](std::string_view subject) {
        if (subject == "exec") return std::make_unique<Call>(CodeletRequest());
        if (subject == "model") return std::make_unique<Call>(ModelRequest());
        return std::make_unique<Call>(OperationRequest{&findOperation(subject)});
      }))
      .def("keywords", optionsOf)
      .def("open_model", openModel)
      .def("add_source", addSource)
      .def("add_array", addArray)
      .def("add_zeroed_result", addZeroedResult)
      .def("add_elements",
           [](Call& call, const std::string& name, const py::handle& elements) {
             call.request.inputs.push_back({.name = name, .elements = settingOf(elements)});
           })
      .def("add_axis",
           [](Call& call, const std::string& name, const py::list& values) {
             call.request.axes.push_back({name, settingOf(values).items()});
           })
      .def("add_note",
           [](Call& call, const std::string& note) { call.request.notes.push_back(note); })
      .def("set", [](Call& call, const RequestOption& option,
                     const py::handle& value) { call.request.set(option, settingOf(value)); })
      .def("change_target",
           [](Call& call, const std::string& key, const py::handle& value) {
             inContext("target", [&] { call.request.changeTarget(key, settingOf(value)); });
           })
      .def("resume_from",
           [](Call& call, const std::string& path, const py::bytes& contents) {
             call.request.randomStates = {path, call.hold(contents)};
           })
      .def("keep_page", [](Call& call) { call.request.recording.wantsPage = true; })
      .def("stop", [](Call& call) { (call.device ? call.device->stop : call.stop) = true; })
      .def("notes", [](const Call& call) { return toTexts(call.notes); })
      .def("target", [](const Call& call) { return targetFileText(call.request.resolve().target); })
      .def("simulate", simulate)
      .def("sweep", sweep);
}

}  // namespace tilesim::python
