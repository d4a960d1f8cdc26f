// Every option of a request, once: its name, its help, and where its value goes.

#include "run/request.hpp"

#include <algorithm>
#include <charconv>

#include <fmt/core.h>

#include "ir/onnx/onnx_model.hpp"
#include "ops/formats/spelling.hpp"
#include "run/stored_settings.hpp"
#include "run/sweep.hpp"
#include "support/text.hpp"
#include "tilesim/isa/default_float_mode.hpp"
#include "tilesim/sim/replicas.hpp"

namespace tilesim {
namespace {

using onnx_import::Port;
using Given = const Setting&;

/// With steps of 10^9 cycles, the total still fits in 64 bits.
constexpr std::uint64_t kMaxRepeat = 1'000'000'000;
constexpr unsigned kMaxThreads = 1024;
constexpr bool kRepeats = true;

template <typename Subject>
Subject& as(Request& request) {
  return std::get<Subject>(request.subject);
}

template <typename Enum>
Enum choose(std::string_view kind, Given value, std::initializer_list<Enum> choices) {
  return findNamed(kind, value.text(), choices, [](Enum each) { return nameOf(each); });
}

struct Assignment {
  std::string name;
  std::string value;
};

/// "NAME=VALUE", where the name is of letters, digits and underscores.
std::optional<Assignment> splitAtWord(const std::string& text) {
  const auto end = std::ranges::find_if_not(text, isWordCharacter);
  if (end == text.begin() || end == text.end() || *end != '=') return std::nullopt;
  return {{{text.begin(), end}, {end + 1, text.end()}}};
}

Assignment splitBuffer(const std::string& text) {
  if (const std::optional<Assignment> assignment = splitAtWord(text)) return *assignment;
  throw Error(fmt::format("'{}' must start with NAME=, in letters, digits and underscores", text));
}

/// "[NAME=]VALUE". A model's names may have any characters. The name may be left out if there is
/// just one `obvious` one.
Assignment splitAtName(const std::string& text, Names names, const Names& obvious) {
  const std::string choices = listOf(names);
  std::ranges::sort(names, std::greater(), &std::string::size);
  for (const std::string& name : names) {
    if (text.starts_with(name + '=')) return {name, text.substr(name.size() + 1)};
  }
  if (const std::optional<Assignment> other = splitAtWord(text)) {
    throw Error(fmt::format("the name before '=' must be {}, not '{}'; write ./{} for a file",
                            choices, other->name, text));
  }
  if (obvious.size() == 1) return {obvious.front(), text};
  throw Error(fmt::format("write NAME={}, where NAME is {}", text, choices));
}

Assignment splitInput(const Request& request, const std::string& text) {
  if (const auto* model = std::get_if<ModelRequest>(&request.subject)) {
    std::vector<Port> needed = model->file->inputs();
    const Names names = namesOf(needed, &Port::name);
    if (names.empty()) throw Error("the model has no inputs");
    if (names.size() > 1) std::erase_if(needed, std::mem_fn(&Port::hasDefault));
    return splitAtName(text, names, namesOf(needed, &Port::name));
  }
  const Operation& operation = *std::get<OperationRequest>(request.subject).operation;
  const Names names = inputNames(operation);
  if (names.empty()) throw Error(fmt::format("{} has no input; give --shape", operation.name));
  return splitAtName(text, names, {names.front()});
}

Assignment splitOutput(const Request& request, const std::string& text) {
  if (std::holds_alternative<CodeletRequest>(request.subject)) return splitBuffer(text);
  const auto* model = std::get_if<ModelRequest>(&request.subject);
  if (model != nullptr) {
    const Names names = namesOf(model->file->outputs(), &Port::name);
    return splitAtName(text, names, names);
  }
  const Names names = outputNames(*std::get<OperationRequest>(request.subject).operation);
  return splitAtName(text, names, {names.front()});
}

ArrayRequest inFile(const Assignment& assignment) {
  return {assignment.name, {{assignment.value}}};
}

void addFile(Request& request, Given text) {
  request.inputs.push_back(inFile(splitInput(request, text.text())));
}

void addElements(Request& request, Given text) {
  const auto [name, elements] = splitInput(request, text.text());
  request.inputs.push_back({.name = name, .elements = elements});
}

/// "x=FILE.npy", "x=float16[8,128]", or with elements: "x=float16[3]:1,2,3".
void addBuffer(Request& request, Given text) {
  const auto [name, value] = splitBuffer(text.text());
  const std::size_t open = value.find('[');
  const std::size_t end = value.find(']') + 1;
  if (end == 0 || open >= end || (end < value.size() && value[end] != ':')) {
    return request.inputs.push_back(inFile({name, value}));
  }
  request.inputs.push_back(
      {.name = name,
       .elements = end < value.size() ? std::optional(value.substr(end + 1)) : std::nullopt,
       .declared = {
           {parseTypeName(value.substr(0, open)), parseShape(value.substr(open, end - open))}}});
}

void addStruct(Request& request, Given text) {
  const auto [name, fields] = splitBuffer(text.text());
  as<CodeletRequest>(request).state.structs.push_back({name, parseState(fields)});
}

void placeBuffer(Request& request, Given text) {
  const auto [name, address] = splitBuffer(text.text());
  as<CodeletRequest>(request).addresses[name] =
      static_cast<Address>(parseUnsigned(address, 0, UINT32_MAX));
}

template <double Tolerance::* Part>
void setTolerance(Request& request, Given value) {
  if (!(value.real() >= 0)) throw Error(fmt::format("it must be 0 or more, not {}", value.text()));
  Tolerance tolerance = request.settings.tolerance.value_or(Tolerance());
  tolerance.*Part = value.real();
  request.settings.tolerance = tolerance;
}

std::optional<std::int64_t> rangeEnd(std::string_view text) {
  std::int64_t number = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  if (end != text.data() + text.size() || error == std::errc::invalid_argument) return std::nullopt;
  return error == std::errc() ? number : text.starts_with('-') ? INT64_MIN : INT64_MAX;
}

/// "2..4" stands for 2, 3 and 4. Of a long range it adds only enough for the sweep to refuse.
void addAxisValues(std::vector<Setting>& values, std::string_view item) {
  const std::size_t dots = item.find("..");
  const auto first = dots == std::string_view::npos ? std::nullopt : rangeEnd(item.substr(0, dots));
  const auto last = first ? rangeEnd(item.substr(dots + 2)) : std::nullopt;
  if (!last) {
    values.emplace_back(std::string(item));
    return;
  }
  if (*last < *first) throw Error(fmt::format("the range {} runs backwards", item));
  if (*last == INT64_MAX) throw Sweep::tooManyPoints();
  for (std::int64_t n = *first; n <= *last && values.size() <= Sweep::kMaxPoints; ++n) {
    values.emplace_back(n);
  }
}

/// "NAME=A,B,C". The list splits on ';' if it has one.
void addAxis(Request& request, Given given) {
  const std::string text = given.text();
  const std::size_t equals = text.find('=');
  if (equals == std::string::npos) throw Error(fmt::format("'{}' is not NAME=A,B,C", text));
  SweepAxis& axis = request.axes.emplace_back(SweepAxis{std::string(trim(text.substr(0, equals)))});
  std::string_view list = std::string_view(text).substr(equals + 1);
  const char separator = list.find(';') == std::string_view::npos ? ',' : ';';
  while (!list.empty()) {
    const std::size_t end = std::min(list.find(separator), list.size());
    const std::string_view item = trim(list.substr(0, end));
    if (!item.empty()) addAxisValues(axis.values, item);
    list.remove_prefix(std::min(end + 1, list.size()));
  }
}

/// A name comes before a file, so that a command means the same in every directory.
void chooseTarget(Request& request, Given value) {
  const std::string name = value.text();
  std::error_code unreadable;
  const auto named = std::ranges::find(namedTargets(), lowerCase(name), &NamedTarget::name);
  if (named != namedTargets().end()) {
    request.targetFile.reset();
    request.chip = named->target;
    if (!std::filesystem::is_regular_file(name, unreadable)) return;
    return request.notes.push_back(
        fmt::format("the target is the built-in {}; write ./{} for the file", named->name, name));
  }
  if (name.find_first_of("./") == std::string::npos && !std::filesystem::exists(name, unreadable)) {
    Names choices = namesOf(namedTargets(), &NamedTarget::name);
    choices.emplace_back("a JSON file");
    throw Error(fmt::format("unknown target '{}'; expected {}", name, listOf(choices)));
  }
  request.targetFile = name;
}

void setTargetKey(Request& request, Given value) {
  const std::string text = value.text();
  const std::size_t equals = text.find('=');
  if (equals == std::string::npos) throw Error(fmt::format("'{}' is not KEY=VALUE", text));
  request.changeTarget(text.substr(0, equals), text.substr(equals + 1));
}

void setVectorBits(Request& request, Given value) {
  const std::vector<unsigned> widths = vectorWidths();
  const auto found = std::ranges::find(widths, value.whole());
  if (found == widths.end()) {
    throw Error(fmt::format("this host has vectors of {} bits, not {}",
                            listOf(namesOf(widths, [](unsigned n) { return std::to_string(n); })),
                            value.whole()));
  }
  request.settings.simulation.vectorBits = *found;
}

void setTraceCycles(Request& request, Given value) {
  constexpr Cycles kLast = std::numeric_limits<Cycles>::max() - 1;
  const Setting::List ends = value.items();
  request.recording.traceCycles =
      value.isText() || ends.size() != 2
          ? parseRange(value.text(), kLast)
          : NumberRange{ends[0].whole(), ends[1].whole(ends[0].whole(), kLast)};
}

OptionGroup ownOptions(const Operation& operation) {
  OptionGroup group{fmt::format("Options of {}", operation.name)};
  for (const Option& option : operation.options) {
    constexpr std::array kPlaceholders = {"X", "X", "TYPE", "SHAPE", "NAME", ""};
    std::string help(option.help);
    if (!option.defaultValue.empty()) help += fmt::format(" (default {})", option.defaultValue);
    const auto set = [&option](Request& request, Given value) {
      Settings& options = as<OperationRequest>(request).options;
      options.erase(std::string(option.name));
      if (option.kind != OptionKind::Switch || value.truth()) options.emplace(option.name, value);
    };
    group.options.push_back({std::string(option.name),
                             kPlaceholders.at(static_cast<std::size_t>(option.kind)), help, set});
  }
  return group;
}

// clang-format off
OptionGroup operandOptions() {
  return {"Data", {
    {"in", "[NAME=]FILE.npy", "an input", addFile, kRepeats},
    {"values", "[NAME=]1.5,2", "an input's elements, or one for all of the shape", addElements, kRepeats},
    {"shape", "8,128", "the shape; an input that is not given is then all ones",
     [](Request& r, Given v) { as<OperationRequest>(r).shape = v.shape(); }},
    {"type", "TYPE", "NumPy's name for the type (default: the input's, or float32)",
     [](Request& r, Given v) { as<OperationRequest>(r).type = v.type(); }}}};
}

OptionGroup modelOptions() {
  return {"The model", {
    {"in", "[NAME=]FILE.npy", "an input; FILE.pb is an ONNX tensor", addFile, kRepeats},
    {"values", "[NAME=]1.5,2", "an input's elements, or one for all of its declared shape", addElements, kRepeats},
    {"round", "NAME", "how casts to bfloat16 and FP8 round, as for quantise (default rn)",
     [](Request& r, Given v) { parseRoundMode(v.text()); as<ModelRequest>(r).round = v.text(); }}}};
}

OptionGroup codeletOptions() {
  using enum VertexKind;
  return {"The codelet", {
    {"entry", "SYMBOL", "a label, or a vertex's C++ name (default: the only entry)",
     [](Request& r, Given v) { as<CodeletRequest>(r).declaration.entry = v.text(); }},
    {"kind", "vertex|multi|supervisor", "run it on one worker, on all (the default) or on the supervisor",
     [](Request& r, Given v) { as<CodeletRequest>(r).declaration.kind = choose("kind", v, {Vertex, MultiVertex, SupervisorVertex}); }},
    {"stack", "BYTES", "each worker's stack, below $mworker_base (default 1024)",
     [](Request& r, Given v) { as<CodeletRequest>(r).declaration.stackBytes = static_cast<std::uint32_t>(v.whole(0, UINT16_MAX)); }},
    {"state", "FIELDS",
     "the vertex's fields in order, such as ptr:in,span:out,f32:1.25,u16:7. A buffer, or a slice "
     "NAME[2:7], follows ptr, span, spans, short-span, ptr128, vector-list, count or count16; a number follows "
     "f16, f32, i8 to i64 or u8 to u64",
     [](Request& r, Given v) { as<CodeletRequest>(r).state.fields = parseState(as<CodeletRequest>(r).stateAsTyped.emplace(v.text())); }},
    {"struct", "NAME=FIELDS",
     "memory laid out like the state, which other fields can lead to. There ptr:x[*] is a field for "
     "each row of x; may be repeated", addStruct, kRepeats}}};
}

OptionGroup bufferOptions() {
  return {"Data", {
    {"buffer", "NAME=FILE.npy", "a buffer; NAME=float16[1024] is zeroed, and NAME=uint32[2]:7,8 has those elements",
     addBuffer, kRepeats},
    {"at", "NAME=ADDRESS", "where a buffer or a struct starts; may be repeated", placeBuffer, kRepeats}}};
}

OptionGroup replicaOptions() {
  using enum ir::RngState;
  return {"Replicas", {
    {"replicas", "N", "whole chips; with several, outputs have their axis first",
     [](Request& r, Given v) { r.settings.replicas = static_cast<unsigned>(v.whole(1, Replicas::kMaxCount)); }},
    {"in-per-replica", "[NAME=]FILE.npy", "an input with that axis too",
     [](Request& r, Given v) { addFile(r, v); r.inputs.back().isPerReplica = true; }, kRepeats},
    {"rng-state", "managed|identical|differing",
     "the generator states that the replicas round with; managed, the default, gives identical ones "
     "to just the operations whose results must be equal",
     [](Request& r, Given v) { r.settings.rngState = choose("state", v, {Managed, Identical, Differing}); }},
    {"load-rng", "FILE.json", "resume from saved generator states and seeds",
     [](Request& r, Given v) { r.randomStates = {v.text()}; }}}};
}

OptionGroup modeOptions() {
  return {"The run", {
    {"seed", "N", "64 bits, in decimal or hex (default 0)",
     [](Request& r, Given v) { r.settings.seed = v.whole(); }},
    {"modifier", "N", "32 more bits of seed (default 0)",
     [](Request& r, Given v) { r.settings.modifier = static_cast<std::uint32_t>(v.whole(0, UINT32_MAX)); }},
    {"seeding", "poplar|mixed",
     "how seeds become generator states: as in the real library (the default), or hashed, so that "
     "all streams are independent",
     [](Request& r, Given v) { r.settings.seeding = choose("seeding", v, {Seeding::Poplar, Seeding::Mixed}); }},
    {"stochastic-rounding", "", "round float16 results at random",
     [](Request& r, Given v) { r.settings.floatMode.stochasticRounding = v.truth(); }},
    {"nan-on-overflow", "", "float16 overflow gives NaN, not the largest value",
     [](Request& r, Given v) { r.settings.floatMode.nanOnOverflow = v.truth(); }},
    {"repeat", "N", "simulate it N times",
     [](Request& r, Given v) { r.settings.repeat = v.whole(1, kMaxRepeat); }}}};
}

OptionGroup allowanceOptions() {
  return {"What to allow", {
    {"rtol", "X", "a difference of this share of the expected value", setTolerance<&Tolerance::relative>},
    {"atol", "X", "and of this much more", setTolerance<&Tolerance::absolute>},
    {"ignore", "FINDING[@FILE:LINE]", "a finding, such as read-race@k.S:12; may be repeated",
     [](Request& r, Given v) { r.settings.ignored.emplace_back(v.text()); }, kRepeats}}};
}

OptionGroup checkOptions(bool hasGoldenModel) {
  OptionGroup group = {"Checks", {
    {"verify", "", "also compare the outputs with the golden model",
     [](Request& r, Given v) { r.settings.verifies = v.truth(); }},
    {"expect", "[NAME=]FILE.npy", "compare an output afterwards, bit for bit unless there is a tolerance",
     [](Request& r, Given v) { r.expected.push_back(inFile(splitOutput(r, v.text()))); }, kRepeats},
    {"exact", "[NAME=]FILE.npy", "measure an output's errors against these values",
     [](Request& r, Given v) { r.exact = inFile(splitOutput(r, v.text())); }},
    {"strict", "", "start registers and outputs as noise, and guard the bytes around the outputs",
     [](Request& r, Given v) { r.settings.isStrict = v.truth(); }}}};
  if (!hasGoldenModel) group.options.erase(group.options.begin());
  return group;
}

OptionGroup simulationOptions() {
  return {"How to simulate (only --max-cycles can change an outcome)", {
    {"clocked", "all|0,4-7", "run these tiles as SystemC modules, one clock at a time",
     [](Request& r, Given v) { r.clocked = v; }},
    {"no-lockstep", "", "run decoupled tiles one by one, not one in each SIMD lane",
     [](Request& r, Given v) { r.settings.simulation.lockStep = !v.truth(); }},
    {"vector-bits", "N", "the SIMD width for lock step (default: the widest)", setVectorBits},
    {"threads", "N", "host threads (default: one for each core)",
     [](Request& r, Given v) { r.settings.simulation.threads = static_cast<unsigned>(v.whole(1, kMaxThreads)); }},
    {"max-cycles", "N", "halt a tile that computes for this long in one step (default 1e9)",
     [](Request& r, Given v) { r.settings.simulation.maxCycles = v.whole(1); }}}};
}

OptionGroup resultOptions(bool keepsGenerators) {
  OptionGroup group = {"Results", {
    {"out", "[NAME=]FILE.npy", "where an output goes; small ones are also printed",
     [](Request& r, Given v) { const auto [name, path] = splitOutput(r, v.text()); r.recording.outputs.emplace_back(name, path); }, kRepeats},
    {"save-rng", "FILE.json", "save the generator states and seeds",
     [](Request& r, Given v) { r.recording.randomStates = v.text(); r.settings.wantsRandomStates = true; }},
    {"json", "", "print the summary as JSON"},
    {"check", "", "find races, stray accesses, unset values, unwritten output and unseeded draws",
     [](Request& r, Given v) { r.recording.checks = v.truth(); }},
    {"profile", "", "add cycles by cause and by source line, and the units' work",
     [](Request& r, Given v) { r.recording.profiles = v.truth(); }},
    {"report", "FILE.html", "write all of that, with charts, as one page",
     [](Request& r, Given v) { r.recording.report = v.text(); }}}};
  if (!keepsGenerators) group.options.erase(group.options.begin() + 1);
  return group;
}

OptionGroup traceOptions() {
  return {"Traces", {
    {"trace", "FILE",
     "a timeline for Perfetto (.json), a waveform (.vcd) or an instruction log (.log); add .gz to "
     "compress; may be repeated",
     [](Request& r, Given v) { r.recording.traces.push_back(v.text()); }, kRepeats},
    {"trace-tiles", "all|0,4-7", "default: all in a timeline, and otherwise tile 0",
     [](Request& r, Given v) { r.recording.traceTiles = v; }},
    {"trace-cycles", "A-B", "only these cycles, both ends included", setTraceCycles},
    {"trace-readable", "", "write the instruction log with source lines, and floats as numbers",
     [](Request& r, Given v) { r.recording.isLogReadable = v.truth(); }}}};
}

OptionGroup gridOptions() {
  return {"The sweep", {
    {"vary", "NAME=A,B,C",
     "an option below, or a target key, or several joined by '+'; " "2..4 is 2,3,4; the list splits on ';' if it has one; may be "
     "repeated, for a grid", addAxis, kRepeats},
    {"csv", "FILE", "a row for each point (default: standard output)",
     [](Request& r, Given v) { r.recording.csv = v.text(); }},
    {"profile", "", "also count the random bits that each point uses",
     [](Request& r, Given v) { r.settings.simulation.profile = v.truth(); }},
    {"report", "FILE.html", "a page of curves",
     [](Request& r, Given v) { r.recording.report = v.text(); }}}};
}

OptionGroup caseOptions() {
  return {"The cases", {
    {"seed", "N", "chooses the inputs and the seeds (default 0)",
     [](Request& r, Given v) { r.settings.seed = v.whole(); }},
    {"case", "N", "run only that case, as a failure tells you to",
     [](Request& r, Given v) { r.onlyCase = v.whole(1); }}}};
}

}  // namespace

OptionGroup preprocessorOptions() {
  return {"The preprocessor", {
    {"I", "DIRECTORY", "look here for included files; may be repeated",
     [](Request& r, Given v) { as<CodeletRequest>(r).files.includeDirectories.emplace_back(v.text()); }, kRepeats},
    {"D", "NAME[=VALUE]", "define a macro; may be repeated",
     [](Request& r, Given v) { as<CodeletRequest>(r).files.definitions.push_back(v.text()); }, kRepeats}}};
}

OptionGroup targetOptions() {
  return {"The machine", {
    {"target", "mk2|bow|c600|FILE.json", "the chip (default mk2); see 'tilesim info target'", chooseTarget},
    {"set", "KEY=VALUE", "change one of its parameters; may be repeated", setTargetKey, kRepeats},
    {"tiles", "N", "change its number of tiles",
     [](Request& r, Given v) { const TargetParameter& key = findParameter("tiles"); r.targetChanges.emplace_back(&key, valueFor(key, v)); }}}};
}
// clang-format on

OptionGroups jobOptions(const Request& request) {
  const bool isCodelet = std::holds_alternative<CodeletRequest>(request.subject);
  OptionGroups groups = {modelOptions(), replicaOptions()};
  if (isCodelet) groups = {codeletOptions(), preprocessorOptions(), bufferOptions()};
  if (const auto* subject = std::get_if<OperationRequest>(&request.subject)) {
    groups = {ownOptions(*subject->operation), operandOptions(), replicaOptions()};
  }
  groups.insert(groups.end(), {modeOptions(), targetOptions(), simulationOptions(),
                               checkOptions(!isCodelet), allowanceOptions()});
  return groups;
}

OptionGroups runOptions(const Request& request) {
  OptionGroups groups = jobOptions(request);
  groups.push_back(resultOptions(!std::holds_alternative<CodeletRequest>(request.subject)));
  groups.push_back(traceOptions());
  return groups;
}

OptionGroups sweepOptions(const Request& request) {
  OptionGroups groups = jobOptions(request);
  groups.insert(groups.begin(), gridOptions());
  return groups;
}

OptionGroups verifyOptions(const Request& request) {
  OptionGroups groups = {caseOptions(), targetOptions(), simulationOptions()};
  if (std::holds_alternative<CodeletRequest>(request.subject)) {
    groups.insert(groups.begin(), {codeletOptions(), preprocessorOptions(), allowanceOptions()});
  }
  return groups;
}

std::vector<RequestOption> optionsIn(const OptionGroups& groups) {
  std::vector<RequestOption> options;
  for (const OptionGroup& group : groups) {
    options.insert(options.end(), group.options.begin(), group.options.end());
  }
  return options;
}

void Request::set(const RequestOption& option, const Setting& value) {
  const DefaultFloatMode hostMode;
  inContext(optionName(settings.dialect, option.name), [&] { option.set(*this, value); });
}

void Request::changeTarget(std::string_view key, const Setting& value) {
  const TargetParameter& parameter = findParameter(key);
  targetChanges.emplace_back(&parameter,
                             inContext(parameter.key, [&] { return valueFor(parameter, value); }));
}

RunSettings Request::resolve(std::optional<std::uint32_t> tiles) const {
  RunSettings resolved = settings;
  Target& target = resolved.target = targetFile ? readTargetFile(*targetFile) : chip;
  if (tiles && !targetFile) target.tiles = *tiles;
  for (const auto& [parameter, value] : targetChanges) parameter->assign(target, value);
  target.validate();
  if (clocked) {
    resolved.simulation.clocked = inContext(optionName(settings.dialect, "clocked"),
                                            [&] { return tilesIn(*clocked, target); });
  }
  if (resolved.replicas == 1) resolved.network = nullptr;
  return resolved;
}

VerifyOptions Request::forVerification() const {
  const RunSettings resolved = resolve();
  return {resolved.target, resolved.simulation, resolved.seed, onlyCase};
}

void Request::listInputs(InputPaths& paths) const {
  const auto add = [&](const std::optional<FileSource>& file, FileKind kind) {
    if (file && !file->contents) paths.add(file->path, kind);
  };
  for (const ArrayRequest& input : inputs) {
    add(input.file, input.file && onnx_import::isTensorFile(input.file->path) ? FileKind::Other
                                                                              : FileKind::Array);
  }
  for (const ArrayRequest& array : expected) add(array.file, FileKind::Array);
  if (exact) add(exact->file, FileKind::Other);
  add(randomStates, FileKind::GeneratorStates);
  if (targetFile) paths.add(*targetFile);
  if (const auto* model = std::get_if<ModelRequest>(&subject)) {
    for (const std::filesystem::path& path : model->file->files()) paths.add(path);
  }
  if (const auto* codelet = std::get_if<CodeletRequest>(&subject)) {
    for (const std::filesystem::path& path : codelet->files.paths) paths.add(path);
  }
}

std::vector<TileId> tilesIn(const Setting& choice, const Target& target) {
  std::vector<bool> isChosen(target.tiles, lowerCase(choice.text()) == "all");
  for (const Setting& item : isChosen[0] ? Setting::List() : choice.items()) {
    const auto [first, last] = parseRange(item.text(), target.tiles - 1);
    for (std::uint64_t tile = first; tile <= last; ++tile) isChosen[tile] = true;
  }
  std::vector<TileId> tiles;
  for (unsigned tile = 0; tile < target.tiles; ++tile) {
    if (isChosen[tile]) tiles.push_back(TileId{tile});
  }
  if (tiles.empty()) throw Error("expected 'all', or tiles such as 0,4-7");
  return tiles;
}

}  // namespace tilesim
