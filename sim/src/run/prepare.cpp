// From a request to a job: the inputs are read, in the types that the subject needs.

#include <algorithm>
#include <bit>

#include <fmt/core.h>

#include "graph/capacity.hpp"
#include "ir/model_data.hpp"
#include "ir/onnx/onnx_model.hpp"
#include "run/notes.hpp"
#include "run/request.hpp"
#include "run/stored_settings.hpp"
#include "support/shape.hpp"
#include "support/text.hpp"
#include "tilesim/isa/default_float_mode.hpp"

namespace tilesim {
namespace {

using onnx_import::Feed;
using onnx_import::Port;

/// What every kind of subject has to read its inputs with.
struct Preparation {
  const Request& request;
  RunSettings settings;
  InputPaths& paths;
  std::vector<std::string> notes;

  bool isPython() const { return settings.dialect == Dialect::Python; }

  /// Null if there is none of that name.
  const ArrayRequest* findInput(std::string_view name) const {
    if (std::ranges::count(request.inputs, name, &ArrayRequest::name) > 1) {
      throw Error(fmt::format("the input '{}' is given twice", name));
    }
    const auto found = std::ranges::find(request.inputs, name, &ArrayRequest::name);
    return found == request.inputs.end() ? nullptr : &*found;
  }

  /// The elements stay in the file until they are wanted, if they can.
  NpyContents readFile(const ArrayRequest& array, NpyOptions options) {
    options.defers = true;
    NpyContents contents = readNpy(InputFile(*array.file), options, array.layout);
    for (const std::string& note : contents.notes) {
      notes.push_back(fmt::format("{}: {}", array.file->path.string(), note));
    }
    return contents;
  }

  /// One element fills the shape. Without a shape the array has rank 1.
  HostArray fromElements(const ArrayRequest& array, Type type, const std::optional<Shape>& shape,
                         const NpyOptions& narrowing = {}) {
    const char* const flag = array.declared ? "--buffer" : "--values";
    return inContext(isPython() ? array.name : flag, [&] {
      if (shape) checkFitsChip(settings.target, type, *shape, array.name);
      return fromList(array.elements->items(), type, shape, narrowing);
    });
  }

 private:
  HostArray fromList(const Setting::List& items, Type type, const std::optional<Shape>& shape,
                     const NpyOptions& narrowing) {
    std::vector<std::uint64_t> bits;
    std::vector<double> reals;
    std::optional<std::string> note;
    for (const Setting& item : items) {
      if (isReal(type)) reals.push_back(item.real());
      if (isReal(type) && !note) note = noteOnRange("the value", reals.back(), type);
      bits.push_back(
          type == Type::Float
              ? std::bit_cast<std::uint32_t>(narrow(reals.back(), narrowing.float64))
              : (type == Type::Bool ? Scalar(item.truth()) : item.scalar()).bitsAs(type));
    }
    if (note) notes.push_back(*note);
    if (shape) checkFitsHost(countElements(*shape) * sizeOf(type));
    HostArray array(type, shape.value_or(Shape{bits.size()}));
    if (bits.size() != 1 && bits.size() != array.size()) {
      throw Error(fmt::format("the shape {} takes one value or {}, not {}",
                              describeShape(array.shape()), array.size(), bits.size()));
    }
    for (std::size_t i = 0; i < std::min(bits.size(), array.size()); ++i) array.setBits(i, bits[i]);
    const std::span bytes = array.bytes();
    for (std::size_t done = bits.size() * sizeOf(type); done < bytes.size(); done *= 2) {
      std::copy_n(bytes.begin(), std::min(done, bytes.size() - done), bytes.begin() + done);
    }
    const auto isInexact = [](double real) { return narrow(real, Narrowing::Nearest) != real; };
    if (narrowing.keepsFloat64 && type == Type::Float && std::ranges::any_of(reals, isInexact)) {
      array.originals = std::move(reals);
    }
    return array;
  }
};

SharedArray share(HostArray array) { return std::make_shared<HostArray>(std::move(array)); }

/// Gathers an operation's operands. Its files decide the type of its lists of elements.
class OperandReader {
 public:
  OperandReader(Preparation& preparation, const OperationRequest& subject, const Operation& form,
                const OptionValues& options)
      : preparation_(preparation),
        operation_(form),
        narrowing_(operation_.narrowing(options)),
        codeBits_(operation_.codeBits != nullptr ? operation_.codeBits(options) : 0),
        mayBeFp8_(options.has("format") && std::ranges::count(operation_.types, Type::UInt8) > 0),
        type_(subject.type),
        shape_(subject.shape) {
    narrowing_.keepsFloat64 = operation_.report != nullptr;
    narrowing_.narrowInt64 &= std::ranges::count(operation_.types, Type::Int32) > 0;
    const std::size_t alike = operation_.inputs.size() - (operation_.lastInputType ? 1 : 0);
    for (const std::string_view name : std::span(operation_.inputs).first(alike)) {
      const ArrayRequest* input = preparation.findInput(name);
      const bool isCondition = operands.size() < operation_.referenceInput();
      operands.push_back(input != nullptr && input->file ? readFile(*input, isCondition)
                                                         : Argument());
    }
    if (const auto& made = operation_.madeInput; made && options.has(made->option)) {
      operands.front() = {share(makeInput(*made, options))};
    }
    for (std::size_t i = 0; i < operands.size(); ++i) {
      if (!operands[i].array)
        operands[i].array =
            share(readElements(operation_.inputs[i], operation_.typeOfInput(i, type())));
    }
    if (codeBits_ != 0) checkCodes(*operands.front().array);
    if (const auto& last = operation_.lastInputType)
      operands.push_back(readIntegers(operation_.inputs.back(), *last));
  }

  /// The first operand or, without one, the result.
  TensorType reference() const {
    if (!operands.empty()) return {type(), shapeOf(operands[operation_.referenceInput()])};
    if (shape_) return {type(), *shape_};
    throw Error(
        fmt::format("{} needs {}", operation_.name, spell(preparation_.settings.dialect, "shape")));
  }

  std::vector<Argument> operands;

 private:
  Type codeType() const { return codeBits_ <= 8 ? Type::UInt8 : Type::UInt16; }
  Type type() const {
    const Type usual = operation_.types.size() == 1 ? operation_.types.front() : Type::Float;
    return type_.value_or(codeBits_ == 0 ? usual : codeType());
  }

  Shape shapeOf(const Argument& operand) const {
    return shapeOnOneReplica(*operand.array,
                             operand.isPerReplica ? preparation_.settings.replicas : 1);
  }

  /// Bits above a code are a sign that it is of another format, or is left-aligned.
  void checkCodes(const HostArray& array) const {
    if (array.type() != codeType()) {
      throw Error(fmt::format("this format's codes are {}, not {}", nameOf(codeType()),
                              nameOf(array.type())));
    }
    for (std::size_t i = 0; codeBits_ % 8 != 0 && i < array.size(); ++i) {
      if (array.bits(i) >> codeBits_ == 0) continue;
      throw Error(fmt::format("element {} is {:#x}, and this format's codes have {} bits", i,
                              array.bits(i), codeBits_));
    }
  }

  Argument readFile(const ArrayRequest& input, bool isCondition) {
    NpyOptions options = narrowing_;
    if (type_) options.narrowInt64 = type_ == Type::Int32;
    NpyContents file = preparation_.readFile(input, options);
    Argument operand{share(std::move(file.array)), input.isPerReplica};
    if (isCondition) return operand;
    inContext(input.file->path.string(), [&] { checkAgreement(operand, file.holdsCodes); });
    type_ = operand.array->type();
    return operand;
  }

  void checkAgreement(const Argument& operand, bool holdsCodes) const {
    const Type type = operand.array->type();
    if (holdsCodes && codeBits_ == 0 && !(type == Type::UInt8 && mayBeFp8_)) {
      throw Error(fmt::format(
          "it holds {}-byte codes of an unnamed format, as ml_dtypes saves narrow floats, and {} "
          "needs numbers; use unpack with its format, or save array.astype('float32')",
          sizeOf(type), operation_.name));
    }
    if (type_ && type != *type_) {
      throw Error(fmt::format("it is read as {}, which conflicts with the type {}", nameOf(type),
                              nameOf(*type_)));
    }
    const Shape shape = shapeOf(operand);
    if (!shape_ || shape == *shape_) return;
    throw Error(fmt::format("its shape is {}, and {} is {}", describeShape(shape),
                            spell(preparation_.settings.dialect, "shape"), describeShape(*shape_)));
  }

  HostArray makeInput(const MadeInput& made, const OptionValues& options) const {
    const std::string_view name = operation_.inputs.front();
    if (preparation_.findInput(name) != nullptr) {
      throw Error(fmt::format("{} makes the input {}, so leave one of them out",
                              options.spelt(made.option), name));
    }
    if (!shape_ || shape_->empty()) {
      throw Error(fmt::format("{} needs {}: the rows, and the terms in each",
                              options.spelt(made.option), options.spelt("shape")));
    }
    checkType(operation_, type());
    checkFitsChip(preparation_.settings.target, type(), *shape_, name);
    checkFitsHost(countElements(*shape_) * sizeOf(type()));
    HostArray array(type(), *shape_);
    std::vector<double> row = made.row(options, std::min(shape_->back(), array.size()));
    for (std::size_t i = 0; i < row.size(); ++i) array.setBits(i, Scalar(row[i]).bitsAs(type()));
    const std::span<const std::byte> first = array.bytes().first(row.size() * sizeOf(type()));
    for (std::size_t done = first.size(); done < array.bytes().size(); done += first.size()) {
      std::ranges::copy(first, &array.bytes()[done]);
    }
    if (type() == Type::Float) array.originals = std::move(row);
    return array;
  }

  /// An input with a type of its own, which is unsigned. Its file may have any integers that fit,
  /// and a list is cut into as many rows as the first operand has.
  Argument readIntegers(std::string_view name, Type wanted) {
    const ArrayRequest* input = preparation_.findInput(name);
    if (input == nullptr) throw Error(fmt::format("{} needs its input {}", operation_.name, name));
    if (!input->file) {
      Shape shape = shapeOf(operands.front());
      if (!shape.empty()) {
        const std::size_t rows = countElements({shape.begin(), shape.end() - 1});
        shape.back() = ceilDiv(input->elements->items().size(), std::max<std::size_t>(rows, 1));
      }
      return {share(preparation_.fromElements(*input, wanted, shape))};
    }
    HostArray given = preparation_.readFile(*input, {.narrowInt64 = false}).array;
    if (given.type() == wanted) return {share(std::move(given)), input->isPerReplica};
    if (isReal(given.type()))
      throw Error(fmt::format("the input {} must be integers, such as {}", name, nameOf(wanted)));
    HostArray array(wanted, given.shape());
    for (std::size_t i = 0; i < array.size(); ++i) {
      array.setBits(i, given.bits(i));
      if (array.bits(i) == given.bits(i)) continue;
      throw Error(fmt::format("element {} of {} is {}, which {} does not hold", i, name,
                              given.text(i), nameOf(wanted)));
    }
    return {share(std::move(array)), input->isPerReplica};
  }

  /// Someone who wants only the cycles need not give an input at all.
  HostArray readElements(std::string_view name, Type inputType) {
    const ArrayRequest ones{.name = std::string(name), .elements = 1};
    const ArrayRequest* input = preparation_.findInput(name);
    if (input == nullptr && !shape_) {
      throw Error(fmt::format("{} needs its input {}: {}", operation_.name, name,
                              preparation_.isPython() ? "pass it, or shape= for all ones"
                                                      : "give --in, --values or --shape"));
    }
    if (input == nullptr) {
      preparation_.notes.push_back(
          fmt::format("the input {} was not given, so it is all ones", name));
    }
    return preparation_.fromElements(input != nullptr ? *input : ones, inputType, shape_,
                                     narrowing_);
  }

  Preparation& preparation_;
  const Operation& operation_;
  NpyOptions narrowing_;
  unsigned codeBits_;  // If the input is codes.
  bool mayBeFp8_;      // It takes bytes as codes of its format, as well as numbers.
  std::optional<Type> type_;
  std::optional<Shape> shape_;
};

Job prepareSubject(Preparation& preparation, const OperationRequest& subject) {
  const OptionValues options(subject.operation->options, subject.options,
                             preparation.settings.dialect);
  const Operation& operation = formFor(*subject.operation, options,
                                       namesOf(preparation.request.inputs, &ArrayRequest::name));
  const OperandReader reader(preparation, subject, operation, options);
  const TensorType reference = reader.reference();
  Job job = operationJob(preparation.settings, operation, options, reference, reader.operands);
  if (operation.distribution != nullptr) {
    job.distribution = operation.distribution(options, reference.type);
  }
  job.notes = notesOnRanges(operation, options, reference.type, [&](std::string_view name) {
    return optionName(preparation.settings.dialect, name);
  });
  const auto& saved = preparation.request.recording.outputs;
  if (const auto& side = operation.sideOutput;
      side && side->isEssential && saved.size() == 1 && saved[0].first == kOutputName) {
    job.notes.push_back(fmt::format(
        "the output means nothing without its {0}; add --out {0}=FILE.npy", side->name));
  }
  if (operation.warning == nullptr) return job;
  if (const auto warning = operation.warning(options, reference.type))
    job.notes.push_back(*warning);
  return job;
}

/// In the declared shape, if all of that is fixed.
HostArray elementsFor(Preparation& preparation, const Port& port, const ArrayRequest& input) {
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
  }
  return preparation.fromElements(input, hostType(port.type), shape);
}

HostArray arrayFor(Preparation& preparation, const Port& port, const ArrayRequest& input) {
  if (!input.file) return elementsFor(preparation, port, input);
  if (!input.layout && onnx_import::isTensorFile(input.file->path)) {
    return readTensorFile(InputFile(*input.file), port.type);
  }
  const Type type = hostType(port.type);
  NpyContents file = preparation.readFile(input, {.narrowInt64 = type == Type::Int32});
  const bool isCodes = formatOf(port.type).has_value();
  const bool isNarrower = type == Type::Int64 && file.array.type() == Type::Int32;
  if ((file.array.type() == type || isNarrower) && (isCodes || !file.holdsCodes)) {
    return std::move(file.array);
  }
  throw Error(fmt::format("{} is read as {}, and the input '{}' is {}{}", input.file->path.string(),
                          file.holdsCodes ? "a narrow float" : nameOf(file.array.type()), port.name,
                          nameOf(port.type), isCodes ? ", which is given as codes" : ""));
}

/// One for each port. It is null where the port's default will do.
std::vector<std::shared_ptr<Feed>> readFeeds(Preparation& preparation,
                                             const std::vector<Port>& ports) {
  std::vector<std::shared_ptr<Feed>> feeds;
  Names missing;
  for (const Port& port : ports) {
    std::shared_ptr<Feed>& feed = feeds.emplace_back();
    if (const ArrayRequest* input = preparation.findInput(port.name)) {
      feed = std::make_shared<Feed>(
          Feed{arrayFor(preparation, port, *input),
               input->isPerReplica ? ir::Spread::PerReplica : ir::Spread::Broadcast});
      inContext(fmt::format("the input '{}'", port.name), [&] {
        shapeOnOneReplica(feed->array, input->isPerReplica ? preparation.settings.replicas : 1);
      });
    } else if (!port.hasDefault) {
      missing.push_back(
          fmt::format("'{}' ({} {})", port.name, nameOf(port.type), port.describeShape()));
    }
  }
  if (missing.empty()) return feeds;
  throw Error(fmt::format("the model needs {}{}", listOf(missing, "and"),
                          preparation.isPython() ? "" : "; give --in NAME=FILE.npy"));
}

void addNotesOnNodes(std::vector<std::string>& notes, const ir::ModelData& model) {
  for (const ir::Region& region : model.regions) {
    for (const ir::Node& node : region.nodes) {
      const auto* apply = std::get_if<ir::Apply>(&node.kind);
      if (apply == nullptr) continue;
      const auto name = [&](std::string_view option) {
        return fmt::format("{}: {}", node.name, option);
      };
      std::ranges::move(
          notesOnRanges(*apply->operation, apply->options, apply->reference.type, name),
          std::back_inserter(notes));
    }
  }
}

Job prepareSubject(Preparation& preparation, const ModelRequest& subject) {
  const onnx_import::OnnxModel& file = *subject.file;
  const auto feeds = readFeeds(preparation, file.inputs());
  onnx_import::Imported imported =
      file.import(feeds, {preparation.settings.replicas, subject.round});
  addNotesOnNodes(imported.notes, ir::ModelData::of(imported.model));

  ModelWork work{std::move(imported.model)};
  for (std::size_t i = 0; i < feeds.size(); ++i) {
    if (!imported.inputs[i]) continue;
    SharedArray array(feeds[i], &feeds[i]->array);
    if (array->type() == Type::Int64) {
      array = inContext(fmt::format("the input '{}'", file.inputs()[i].name),
                        [&] { return share(onnx_import::narrowToInt32(*array)); });
    }
    work.inputs.push_back({*imported.inputs[i], array});
  }
  const std::string path = file.path().string();
  Job job{.settings = preparation.settings,
          .work = std::move(work),
          .operation = "model",
          .options = {{"model", path}, {"round", subject.round}},
          .subject = path,
          .notes = std::move(imported.notes)};
  for (std::size_t i = 0; i < file.outputs().size(); ++i) {
    job.outputs.push_back({file.outputs()[i].name, formatOf(imported.outputTypes[i])});
  }
  return job;
}

CodeletBuffer readBuffer(Preparation& preparation, const ArrayRequest& input) {
  if (input.file) {
    const SharedArray array = share(preparation.readFile(input, {}).array);
    return {input.name, {array->type(), array->shape()}, array};
  }
  const auto& [type, shape] = *input.declared;
  const Target& target = preparation.settings.target;
  const std::size_t chipBytes = std::size_t{target.tiles} * target.memoryBytes;
  if (countElements(shape) * sizeOf(type) > chipBytes) {
    throw Error(fmt::format("'{}' is larger than the {} bytes of the tiles' memory (see {})",
                            input.name, chipBytes, spell(preparation.settings.dialect, "tiles")));
  }
  return {input.name, *input.declared,
          input.elements ? share(preparation.fromElements(input, type, shape)) : nullptr};
}

void pinBuffer(CodeletWork& work, const std::string& name, Address address) {
  const auto pin = [&](auto& named, unsigned alignment) {
    if (address % alignment != 0) {
      throw Error(fmt::format("'{}' must start at a multiple of {}, not at {:#x}", name, alignment,
                              address));
    }
    named.address = address;
  };
  const auto found = std::ranges::find(work.state.structs, name, &StateStruct::name);
  if (found != work.state.structs.end()) return pin(*found, kMaxAlignment);
  CodeletBuffer& buffer = work.buffers[findBuffer(work.buffers, name)];
  pin(buffer, sizeOf(buffer.declared.type));
}

Job prepareSubject(Preparation& preparation, const CodeletRequest& subject) {
  const Request& request = preparation.request;
  Job job{.settings = preparation.settings, .operation = "exec"};
  CodeletWork& work = job.work.emplace<CodeletWork>();
  for (const ArrayRequest& input : request.inputs) {
    if (std::ranges::count(work.buffers, input.name, &CodeletBuffer::name) > 0) {
      throw Error(fmt::format("two buffers are called '{}'", input.name));
    }
    work.buffers.push_back(readBuffer(preparation, input));
    job.outputs.push_back({input.name});
  }
  const auto claim = [&](const std::string& name) {
    work.buffers[findBuffer(work.buffers, name)].isResult = true;
  };
  for (const ArrayRequest& array : request.expected) claim(array.name);
  for (const auto& [name, path] : request.recording.outputs) claim(name);
  if (request.exact) claim(request.exact->name);

  work.state = resolveState(subject.state, work.buffers);
  for (const auto& [name, address] : subject.addresses) {
    inContext(optionName(job.settings.dialect, "at"), [&] { pinBuffer(work, name, address); });
  }
  for (const StateField& field : work.state.allFields()) {
    const auto* number = std::get_if<NumberField>(&field);
    if (number != nullptr && number->note) job.notes.push_back(*number->note);
  }
  AssemblyFiles files = subject.files;
  files.onWarning = [&](std::string_view line) { job.notes.emplace_back(line); };
  files.onInclude = [&paths = preparation.paths](auto& path) { paths.add(path); };
  work.codelet = subject.declaration;
  work.codelet.fields = declareFields(work.state, work.buffers);
  work.codelet = loadCodelet(std::move(work.codelet), files, job.settings.target);

  const std::size_t tiles = splitOverTiles(work.buffers, job.settings.target).size();
  job.subject =
      fmt::format("{}: {} {}", work.codelet.name, tiles, tiles == 1 ? "vertex" : "vertices");
  job.options = {{"entry", work.codelet.name}, {"kind", std::string(nameOf(work.codelet.kind))}};
  if (subject.stateAsTyped) job.options.emplace("state", *subject.stateAsTyped);
  return job;
}

Type outputType(const Job& job, std::size_t index) {
  if (const auto* codelet = std::get_if<CodeletWork>(&job.work)) {
    return codelet->buffers[index].declared.type;
  }
  return ir::ModelData::of(std::get<ModelWork>(job.work).model).outputs[index].value.type();
}

void readReferences(Preparation& preparation, Job& job) {
  const auto read = [&](const ArrayRequest& array, const NpyOptions& options) {
    const std::vector<std::string> before = preparation.notes;
    SharedArray elements = share(preparation.readFile(array, options).array);
    if (options.keepsFloat64) preparation.notes = before;  // Its float64 is not narrowed.
    elements->load();                                      // The file may change during the run.
    return elements;
  };
  const bool isTolerant = job.settings.tolerance.has_value();
  if (isTolerant && preparation.request.expected.empty()) {
    throw Error("a tolerance needs " + optionName(job.settings.dialect, "expect"));
  }
  for (const ArrayRequest& array : preparation.request.expected) {
    const std::size_t index = job.outputIndex(array.name);
    SharedArray& expected = job.outputs[index].expected;
    if (expected) throw Error(fmt::format("'{}' is given twice", array.name));
    expected =
        read(array, isTolerant ? NpyOptions{.keepsFloat64 = true}
                               : NpyOptions{.narrowInt64 = outputType(job, index) == Type::Int32});
  }
  if (const std::optional<ArrayRequest>& array = preparation.request.exact) {
    job.outputs[job.outputIndex(array->name)].exact = read(*array, {.keepsFloat64 = true});
  }
}

}  // namespace

Job prepare(const Request& request, InputPaths& paths) {
  const DefaultFloatMode hostMode;
  request.listInputs(paths);
  const bool isCodelet = std::holds_alternative<CodeletRequest>(request.subject);
  Preparation preparation{request, request.resolve(isCodelet ? std::optional(1U) : std::nullopt),
                          paths, request.notes};
  Job job = std::visit([&](const auto& subject) { return prepareSubject(preparation, subject); },
                       request.subject);
  if (request.randomStates) {
    std::get<ModelWork>(job.work).randomStates =
        readRandomStates(InputFile(*request.randomStates), job.settings.target);
  }
  readReferences(preparation, job);
  job.notes.insert(job.notes.begin(), preparation.notes.begin(), preparation.notes.end());
  return job;
}

}  // namespace tilesim
