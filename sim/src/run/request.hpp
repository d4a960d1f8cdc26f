#pragma once

#include <filesystem>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <variant>
#include <vector>

#include "run/job.hpp"
#include "support/npy.hpp"
#include "support/output_file.hpp"
#include "tilesim/sim/assembly_files.hpp"
#include "tilesim/sim/verify.hpp"

// What a user asks for. The command line and Python fill one in, and a sweep copies it for each of
// its points. It names its inputs, and `prepare` reads them.
namespace tilesim {

namespace onnx_import {
class OnnxModel;
}

struct OperationRequest {
  const Operation* operation = nullptr;
  Settings options;
  std::optional<Type> type;
  std::optional<Shape> shape;
};

struct CodeletRequest {
  AssemblyFiles files;
  /// As `loadCodelet` takes it, but that its fields come from the state.
  Codelet declaration = {.kind = VertexKind::MultiVertex};
  VertexState state;
  std::optional<std::string> stateAsTyped;
  /// Of the buffers and structs that the user places.
  std::map<std::string, Address> addresses;
};

struct ModelRequest {
  std::shared_ptr<const onnx_import::OnnxModel> file;
  /// For casts to bfloat16 and FP8, as `quantise` takes it.
  std::string round = "rn";
};

/// An array, by the name of the input, buffer or output that it is for.
struct ArrayRequest {
  std::string name;
  /// An .npy file or an ONNX tensor; or with `layout`, bare elements in the caller's memory.
  std::optional<FileSource> file;
  std::optional<NpyHeader> layout;
  /// Otherwise its elements, or one for all. A buffer that has neither starts as zeros.
  std::optional<Setting> elements;
  /// What a buffer without a file is.
  std::optional<TensorType> declared;
  bool isPerReplica = false;
};

/// What to keep of a run. None of it changes a bit or a cycle count.
struct Recording {
  /// By name. One without a path is a codelet's result that stays in memory.
  std::vector<std::pair<std::string, std::optional<std::filesystem::path>>> outputs;
  std::vector<std::string> traces;
  std::optional<Setting> traceTiles;
  std::optional<NumberRange> traceCycles;
  std::optional<std::filesystem::path> report;
  std::optional<std::filesystem::path> randomStates;
  std::optional<std::filesystem::path> csv;
  /// The report is made even if it has no file.
  bool wantsPage = false;
  bool checks = false;
  bool profiles = false;
  bool isLogReadable = false;
};

/// An option or a key of the target, and the values that a sweep gives it.
struct SweepAxis {
  std::string name;
  std::vector<Setting> values;
};

struct RequestOption;

struct Request {
  std::variant<OperationRequest, CodeletRequest, ModelRequest> subject;
  std::vector<ArrayRequest> inputs;
  std::vector<ArrayRequest> expected;
  std::optional<ArrayRequest> exact;
  std::optional<FileSource> randomStates;

  /// Its target and its clocked tiles come from the next four.
  RunSettings settings;
  Target chip;  // One of the named targets. A file takes its place.
  std::optional<std::filesystem::path> targetFile;
  std::vector<std::pair<const TargetParameter*, std::uint32_t>> targetChanges;
  std::optional<Setting> clocked;

  Recording recording;
  std::vector<SweepAxis> axes;
  /// For `verify`.
  std::optional<std::size_t> onlyCase;
  /// What the front end has to say about it.
  std::vector<std::string> notes;

  /// The `Error` for a bad value names the option.
  void set(const RequestOption& option, const Setting& value);
  void changeTarget(std::string_view key, const Setting& value);
  /// With the target, and the clocked tiles. `tiles` is how many of a named chip's the command
  /// uses.
  RunSettings resolve(std::optional<std::uint32_t> tiles = {}) const;
  VerifyOptions forVerification() const;
  /// Adds the files that it names.
  void listInputs(InputPaths& paths) const;
  /// Its inputs, and then the settings that shape the result, by the names of their options.
  std::vector<std::pair<std::string, std::string>> describe() const;
};

/// Reads the inputs, and imports the model or assembles the codelet. `paths` gets every file that
/// the job depends on, and must outlive it.
Job prepare(const Request& request, InputPaths& paths);

/// A flag of the command line, a keyword of Python, and an axis that a sweep may have.
struct RequestOption {
  std::string name;         // Without dashes: "seed".
  std::string placeholder;  // What the help calls its value. Empty for a switch.
  std::string help;
  /// Empty for a flag that only its command reads.
  std::function<void(Request&, const Setting&)> set;
  bool repeats = false;
};

struct OptionGroup {
  std::string title;
  std::vector<RequestOption> options;
};

using OptionGroups = std::vector<OptionGroup>;

std::vector<RequestOption> optionsIn(const OptionGroups& groups);

/// Those that say what to simulate, for the request's kind of subject.
OptionGroups jobOptions(const Request& request);
/// With those that say what to keep of one run, or of a sweep.
OptionGroups runOptions(const Request& request);
OptionGroups sweepOptions(const Request& request);
/// Those of `verify`; with a codelet as the subject, also those that say how to assemble it.
OptionGroups verifyOptions(const Request& request);
OptionGroup targetOptions();
OptionGroup preprocessorOptions();

/// "all", "0,4-7" or a list. The result rises, and has no tile twice.
std::vector<TileId> tilesIn(const Setting& choice, const Target& target);

}  // namespace tilesim
