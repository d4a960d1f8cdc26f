#include "cli/data_flags.hpp"

#include <algorithm>
#include <bit>

#include <fmt/core.h>

#include "cli/replica_flags.hpp"
#include "graph/capacity.hpp"
#include "support/names.hpp"
#include "support/parse.hpp"

namespace tilesim {
namespace {

std::uint64_t parseElement(std::string_view text, Type type, Narrowing narrowing) {
  if (type == Type::Bool) return parseBool(text) ? 1 : 0;
  if (type != Type::Float) return parseScalar(text).bitsAs(type);
  return std::bit_cast<std::uint32_t>(narrow(parseReal(text), narrowing));
}

/// Gathers an operation's inputs from --in and --values, as --type and --shape describe them.
class InputReader {
 public:
  InputReader(const Arguments& arguments, const Job& job, unsigned replicas)
      : arguments_(arguments),
        operation_(*job.operation),
        target_(job.target),
        narrowing_(operation_.narrowing(job.options)),
        inputs_(operation_.inputs.size()),
        replicas_(replicas) {
    narrowing_.keepsFloat64 = operation_.report != nullptr;
    arguments.forEach("--type", [&](auto& text) { type_ = parseTypeName(text); });
    if (operation_.codeBits != nullptr) codeBits_ = operation_.codeBits(job.options);
    arguments.forEach("--shape", [&](auto& text) { shape_ = parseShape(text); });
    for (const std::string& text : arguments.values("--in")) {
      const NamedValue path = claim("--in", text);
      inputs_[path.index] = readFile(path.value, 1);
    }
    for (const std::string& text : arguments.values("--in-per-replica")) {
      const NamedValue path = claim("--in-per-replica", text);
      inputs_[path.index] = readFile(path.value, replicas);
      perReplica_ |= 1U << path.index;
    }
    for (const std::string& text : arguments.values("--values")) {
      const NamedValue list = claim("--values", text);
      inputs_[list.index] = inContext(
          "--values", [&] { return parseValues(operation_.inputs[list.index], list.value); });
    }
  }

  unsigned moveInto(Job& job) && {
    job.type = type();
    for (std::size_t i = 0; i < inputs_.size(); ++i) {
      job.inputs.push_back(inputs_[i] ? *std::move(inputs_[i]) : standIn(operation_.inputs[i]));
    }
    if (codeBits_ != 0) checkCodes(job.inputs.front());
    if (job.inputs.empty() && !shape_)
      throw Error(fmt::format("{} needs --shape", operation_.name));
    job.shape = job.inputs.empty()
                    ? *shape_
                    : shapeOnOneReplica(job.inputs.front(), (perReplica_ & 1) != 0 ? replicas_ : 1);
    return perReplica_;
  }

 private:
  Type codeType() const { return codeBits_ <= 8 ? Type::UInt8 : Type::UInt16; }
  Type type() const { return type_.value_or(codeBits_ == 0 ? Type::Float : codeType()); }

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

  NamedValue claim(std::string_view flag, const std::string& text) const {
    if (inputs_.empty()) {
      throw Error(fmt::format("{} has no input for {}; give --shape", operation_.name, flag));
    }
    NamedValue named = inContext(
        flag, [&] { return splitName(text, namesOf(operation_.inputs, std::identity())); });
    if (inputs_[named.index]) {
      throw Error(fmt::format("the input {} is given twice", operation_.inputs[named.index]));
    }
    return named;
  }

  bool narrowsInt64() const {
    if (type_) return *type_ == Type::Int32;
    return narrowing_.narrowInt64 && std::ranges::count(operation_.types, Type::Int32) > 0;
  }

  HostArray readFile(const std::string& path, unsigned replicas) {
    NpyContents file = arguments_.readArray(path, {.float64 = narrowing_.float64,
                                                   .narrowInt64 = narrowsInt64(),
                                                   .defers = true,
                                                   .keepsFloat64 = narrowing_.keepsFloat64});
    inContext(path, [&] { checkAgreement(file, replicas); });
    type_ = file.array.type();
    return std::move(file.array);
  }

  void checkAgreement(const NpyContents& file, unsigned replicas) const {
    const HostArray& array = file.array;
    if (file.holdsCodes && codeBits_ == 0) {
      throw Error(fmt::format(
          "it holds {}-byte codes of an unnamed format, as ml_dtypes saves narrow floats, and {} "
          "needs numbers; use 'run unpack --format', or save array.astype('float32')",
          sizeOf(array.type()), operation_.name));
    }
    if (type_ && array.type() != *type_) {
      throw Error(fmt::format("it is read as {}, which conflicts with the type {}",
                              nameOf(array.type()), nameOf(*type_)));
    }
    const Shape shape = shapeOnOneReplica(array, replicas);
    if (shape_ && shape != *shape_) {
      throw Error(fmt::format("its shape is {}, and --shape is {}", describeShape(shape),
                              describeShape(*shape_)));
    }
  }

  HostArray parseValues(std::string_view name, std::string_view list) const {
    if (shape_) checkFitsChip(target_, type(), *shape_, name);
    return parseElements(list, type(), shape_, arguments_.caller(), narrowing_);
  }

  /// Someone who wants only the cycles need not make a file.
  HostArray standIn(std::string_view name) {
    if (!shape_) {
      throw Error(fmt::format("{} needs its input {}: give --in, --values or --shape",
                              operation_.name, name));
    }
    arguments_.caller().onNote(fmt::format("the input {} was not given, so it is all ones", name));
    return parseValues(name, "1");
  }

  const Arguments& arguments_;
  const Operation& operation_;
  const Target& target_;
  NpyOptions narrowing_;
  unsigned codeBits_ = 0;  // If the input is codes.
  std::optional<Type> type_;
  std::optional<Shape> shape_;
  std::vector<std::optional<HostArray>> inputs_;
  unsigned replicas_;
  unsigned perReplica_ = 0;
};

}  // namespace

NamedValue splitName(const std::string& text, const Names& names) {
  std::optional<NamedValue> longest;
  for (std::size_t i = 0; i < names.size(); ++i) {
    if (!text.starts_with(names[i] + '=')) continue;
    if (!longest || names[i].size() > names[longest->index].size()) {
      longest = {i, text.substr(names[i].size() + 1)};
    }
  }
  if (longest) return *longest;
  const auto end = std::ranges::find_if_not(text, isWordCharacter);
  if (end != text.begin() && end != text.end() && *end == '=') {
    throw Error(fmt::format("the name before '=' must be {}, not '{}'; write ./{} for a file",
                            listOf(names), std::string(text.begin(), end), text));
  }
  return {0, text, false};
}

HostArray parseElements(std::string_view list, Type type, const std::optional<Shape>& shape,
                        const Caller& caller, const NpyOptions& narrowing) {
  std::vector<std::uint64_t> elements;
  std::vector<double> reals;
  std::optional<std::string> note;
  for (const std::string_view text : splitList(list)) {
    elements.push_back(parseElement(text, type, narrowing.float64));
    if (!isReal(type)) continue;
    reals.push_back(parseReal(text));
    if (!note) note = noteOnRange("the value", reals.back(), type);
  }
  if (note) caller.onNote(*note);
  if (shape) checkFitsHost(countElements(*shape) * sizeOf(type));
  HostArray array(type, shape.value_or(Shape{elements.size()}));
  if (elements.size() != 1 && elements.size() != array.size()) {
    throw Error(fmt::format("the shape {} takes one value or {}, not {}",
                            describeShape(array.shape()), array.size(), elements.size()));
  }
  for (std::size_t i = 0; i < array.size(); ++i) {
    array.setBits(i, elements[elements.size() == 1 ? 0 : i]);
  }
  const auto isInexact = [](double real) { return narrow(real, Narrowing::Nearest) != real; };
  if (narrowing.keepsFloat64 && type == Type::Float && std::ranges::any_of(reals, isInexact)) {
    reals.resize(array.size(), reals.front());
    array.originals = std::move(reals);
  }
  return array;
}

FlagGroup dataFlags() {
  return {"Data",
          {{"--in", "[NAME=]FILE.npy", "an input", true},
           {"--values", "[NAME=]1.5,2", "an input's elements, or one for all of --shape", true},
           {"--shape", "8,128", "the shape; an input that is not given is then all ones"},
           {"--type", "TYPE", "NumPy's name for the type (default: the input's, or float32)"}}};
}

unsigned readData(const Arguments& arguments, Job& job, unsigned replicas) {
  return InputReader(arguments, job, replicas).moveInto(job);
}

}  // namespace tilesim
