#include <algorithm>

#include <fmt/core.h>

#include "cli/data_flags.hpp"
#include "cli/replica_flags.hpp"
#include "cli/workload.hpp"
#include "graph/capacity.hpp"
#include "ir/onnx/onnx_model.hpp"
#include "ops/formats/spelling.hpp"
#include "support/parse.hpp"
#include "tilesim/isa/default_float_mode.hpp"

namespace tilesim {
namespace {

using onnx_import::Feed;
using onnx_import::Port;

/// Gathers a model's inputs from --in, --in-per-replica and --values.
class FeedReader {
 public:
  FeedReader(const Arguments& arguments, const std::vector<Port>& ports, const ModelJob& job)
      : arguments_(arguments),
        target_(job.target),
        ports_(ports),
        names_(namesOf(ports, &Port::name)),
        feeds_(ports.size()) {
    arguments.forEach("--in",
                      [&](auto& text) { add(text, ir::Spread::Broadcast, &FeedReader::readFile); });
    arguments.forEach("--values",
                      [&](auto& text) { add(text, ir::Spread::Broadcast, &FeedReader::parse); });
    arguments.forEach("--in-per-replica", [&](auto& text) {
      shapeOnOneReplica(add(text, ir::Spread::PerReplica, &FeedReader::readFile),
                        job.replicas.count);
    });
  }

  std::vector<std::shared_ptr<Feed>> take() && {
    Names missing;
    for (std::size_t i = 0; i < ports_.size(); ++i) {
      const Port& port = ports_[i];
      if (feeds_[i] || port.hasDefault) continue;
      missing.push_back(
          fmt::format("'{}' ({} {})", port.name, nameOf(port.type), port.describeShape()));
    }
    if (missing.empty()) return std::move(feeds_);
    throw Error(fmt::format("the model needs {}; give --in NAME=FILE.npy", listOf(missing, "and")));
  }

 private:
  using Read = HostArray (FeedReader::*)(const Port&, const std::string&) const;

  const HostArray& add(const std::string& text, ir::Spread spread, Read read) {
    if (ports_.empty()) throw Error("the model has no inputs");
    NamedValue named = splitName(text, names_);
    if (!named.hasName) named.index = onlyInput(text);
    const Port& port = ports_[named.index];
    std::shared_ptr<Feed>& feed = feeds_[named.index];
    if (feed) throw Error(fmt::format("the input '{}' is given twice", port.name));
    feed = std::make_shared<Feed>(Feed{(this->*read)(port, named.value), spread});
    return feed->array;
  }

  std::size_t onlyInput(const std::string& text) const {
    if (ports_.size() == 1) return 0;
    if (std::ranges::count(ports_, false, &Port::hasDefault) == 1) {
      return std::ranges::find(ports_, false, &Port::hasDefault) - ports_.begin();
    }
    throw Error(fmt::format("write NAME={}, where NAME is {}", text, listOf(names_)));
  }

  HostArray readFile(const Port& port, const std::string& path) const {
    if (lowerCase(path).ends_with(".pb")) return readTensorFile(arguments_.open(path), port.type);
    const Type type = hostType(port.type);
    NpyContents file = arguments_.readArray(path, {.narrowInt64 = type == Type::Int32});
    const bool isCodes = formatOf(port.type).has_value();
    const bool isNarrower = type == Type::Int64 && file.array.type() == Type::Int32;
    if ((file.array.type() == type || isNarrower) && (isCodes || !file.holdsCodes))
      return std::move(file.array);
    throw Error(fmt::format("{} is read as {}, and the input '{}' is {}{}", path,
                            file.holdsCodes ? "a narrow float" : nameOf(file.array.type()),
                            port.name, nameOf(port.type),
                            isCodes ? ", which is given as codes" : ""));
  }

  /// In the declared shape, if all of that is fixed.
  HostArray parse(const Port& port, const std::string& list) const {
    if (formatOf(port.type)) {
      throw Error(
          fmt::format("'{}' is {}; give its codes with --in, as 'run quantise --packed' makes them",
                      port.name, nameOf(port.type)));
    }
    std::optional<Shape> shape;
    if (port.dimensions &&
        std::ranges::all_of(*port.dimensions, [](auto& each) { return each.size.has_value(); })) {
      shape.emplace();
      for (const auto& dimension : *port.dimensions) shape->push_back(*dimension.size);
      checkFitsChip(target_, chipType(port.type), *shape, port.name);
    }
    return parseElements(list, hostType(port.type), shape, arguments_.caller());
  }

  const Arguments& arguments_;
  const Target& target_;
  const std::vector<Port>& ports_;
  Names names_;
  std::vector<std::shared_ptr<Feed>> feeds_;
};

std::shared_ptr<const HostArray> forTheChip(const std::shared_ptr<Feed>& feed) {
  if (feed->array.type() != Type::Int64) return {feed, &feed->array};
  return std::make_shared<HostArray>(onnx_import::narrowToInt32(feed->array));
}

PreparedJob prepareModel(const Arguments& arguments) {
  const DefaultFloatMode hostMode;
  refuseOperands(arguments, 1);
  if (arguments.operands().empty())
    throw Error("expected an operation or a model before the options");
  const std::string& path = arguments.operands().front();
  const onnx_import::OnnxModel file(arguments.open(path));
  for (const auto& data : file.dataFiles()) arguments.inputPaths().add(data);
  const auto job = std::make_shared<ModelJob>();
  readRunSettings(arguments, *job);
  job->replicas = readReplicaSettings(arguments, job->target);
  job->verifies = arguments.has("--verify");
  onnx_import::ImportOptions options{job->replicas.count};
  arguments.forEach("--round", [&](auto& text) {
    parseRoundMode(text);
    options.round = text;
  });

  const auto feeds = FeedReader(arguments, file.inputs(), *job).take();
  onnx_import::Imported imported = file.import(feeds, options);
  job->model = std::move(imported.model);
  for (std::size_t i = 0; i < feeds.size(); ++i) {
    if (!imported.inputs[i]) continue;
    inContext(fmt::format("the input '{}'", file.inputs()[i].name),
              [&] { job->inputs.push_back({*imported.inputs[i], forTheChip(feeds[i])}); });
  }
  for (const std::string& note : imported.notes) arguments.caller().onNote(note);

  const auto run = [job, path, options, types = imported.outputTypes] {
    Summary summary = summarise(*job);
    for (std::size_t i = 0; i < summary.outputs.size(); ++i)
      summary.outputs[i].codesOf = formatOf(types[i]);
    summary.subject = path;
    summary.options = {{"model", path}, {"round", options.round}};
    return summary;
  };
  return {job, run, readOutputPaths(arguments, namesOf(file.outputs(), &Port::name)), true};
}

}  // namespace

Workload modelWorkload() {
  const FlagGroup model = {
      "The model",
      {{"--in", "[NAME=]FILE.npy", "an input; FILE.pb is an ONNX tensor", true},
       {"--values", "[NAME=]1.5,2", "an input's elements, or one for all of its declared shape",
        true},
       {"--round", "NAME", "how casts to bfloat16 and FP8 round, as for quantise (default rn)"},
       {"--verify", "", "also compare the outputs with the golden model"}}};
  return {"",
          "MODEL.onnx",
          "Runs an ONNX model. Its symbolic dimensions come from the inputs.",
          withJobFlags({model, replicaFlags()}),
          {{"--out", "[NAME=]FILE.npy", "where an output goes; small ones are also printed", true},
           saveRngFlag()},
          prepareModel};
}

}  // namespace tilesim
