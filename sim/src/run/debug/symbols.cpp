#include "run/debug/symbols.hpp"

#include <algorithm>
#include <set>
#include <sstream>

#include <fmt/core.h>

#include "compiler/compiler.hpp"
#include "ir/model_data.hpp"
#include "support/parse.hpp"

namespace tilesim::debug {
namespace {

std::vector<Stretch> stretchesOf(const Tensor& tensor, Plan& plan) {
  const Tensor flat = tensor.flatten();
  const std::size_t size = sizeOf(flat.elementType());
  std::vector<Stretch> stretches;
  for (const std::vector<Interval>& onTile : plan.graph().getTileMapping(flat)) {
    if (onTile.empty()) continue;
    for (const std::vector<Interval>& run : plan.graph().getSortedContiguousRegions(flat, onTile)) {
      for (const Interval elements : run) {
        stretches.push_back({plan.chips()[0].addressOf(flat[elements.begin]), elements.begin * size,
                             elements.size() * size});
      }
    }
  }
  std::ranges::sort(stretches, {}, &Stretch::offset);
  return stretches;
}

std::vector<Address> addressesIn(std::span<const SymbolTable> tables, std::string_view name) {
  std::vector<Address> addresses;
  for (const SymbolTable& table : tables) {
    const auto found = table.find(name);
    if (found != table.end()) addresses.push_back(static_cast<Address>(found->second));
  }
  return addresses;
}

bool isOnLine(const Bundle& bundle, SourceLocation line) {
  const auto isThere = [&](const std::optional<Instruction>& half) {
    return half && half->location.file == line.file && half->location.line == line.line;
  };
  return isThere(bundle.main) || isThere(bundle.aux);
}

}  // namespace

std::vector<Stretch> NamedBuffer::locate(std::size_t first, std::size_t bytes, TileId tile) const {
  auto next = std::ranges::upper_bound(
      stretches, first, {}, [](const Stretch& each) { return each.offset + each.bytes; });
  if (isCopiedToEachTile && indexOf(tile) < stretches.size()) next += indexOf(tile);
  std::vector<Stretch> found;
  for (std::size_t done = 0; done < bytes; done += found.back().bytes, ++next) {
    if (next == stretches.end() || next->offset > first + done) {
      throw Error(fmt::format("that part of '{}' has no memory of its own", name));
    }
    const std::size_t skipped = first + done - next->offset;
    found.push_back({{next->start.tile, static_cast<Address>(next->start.address + skipped)},
                     done,
                     std::min(bytes - done, next->bytes - skipped)});
  }
  return found;
}

Symbols::Symbols(const Job& job, Plan& plan, const Code& code, const SourceFinder& findSource)
    : code_(code), source_(code.program(), findSource), aliases_(findAliases(plan.graph())) {
  const Stepper anyTile(code.target());
  workerRegisters_ = namedRegisters(anyTile, ContextKind::Worker);
  supervisorRegisters_ = namedRegisters(anyTile, ContextKind::Supervisor);
  addBuffers(job, plan);

  const auto* work = std::get_if<CodeletWork>(&job.work);
  if (work == nullptr) return;
  for (std::uint32_t file = 0; file < program().files.size(); ++file) addMacros(file);
  const SymbolTable& globals = program().globals;
  const auto renamed = globals.find(work->codelet.name + " (exec)");
  entry_ = renamed != globals.end() ? renamed->second : globals.at(work->codelet.name);
  const std::vector<SymbolTable>& labels = program().labels;
  const auto own = std::ranges::find_if(labels, [&](const SymbolTable& table) {
    return addressesIn({&table, 1}, work->codelet.entry) == std::vector{*entry_};
  });
  if (own != labels.end()) ownLabels_ = {own, 1};
}

void Symbols::addBuffers(const Job& job, Plan& plan) {
  const auto add = [&](const std::string& name, const Tensor& tensor) -> NamedBuffer& {
    return buffers_.emplace_back(
        NamedBuffer{name, tensor.elementType(), tensor.shape(), stretchesOf(tensor, plan)});
  };
  if (const auto* work = std::get_if<ModelWork>(&job.work)) {
    for (std::size_t i = 0; i < work->inputs.size(); ++i) {
      add(ir::ModelData::of(work->model).arrayOf(work->inputs[i].value).name,
          plan.inputs[i].tensor);
    }
  }
  for (std::size_t i = 0; i < job.outputs.size(); ++i) {
    NamedBuffer& buffer = add(job.outputs[i].name, plan.outputs[i].tensor);
    if (buffer.stretches.empty()) continue;
    for (const Tensor& copy : plan.outputs[i].otherCopies) {
      buffer.stretches.push_back({plan.chips()[0].addressOf(copy), 0, buffer.stretches[0].bytes});
      buffer.isCopiedToEachTile = true;
    }
  }
  for (const auto& [name, parts] : plan.structs) {
    const std::size_t bytes = std::ranges::min(parts, {}, &Tensor::numElements).numElements() *
                              sizeOf(parts[0].elementType());
    if (bytes == 0) continue;
    const Type type = bytes % 4 == 0 ? Type::UInt32 : Type::UInt8;
    NamedBuffer& buffer =
        buffers_.emplace_back(NamedBuffer{name, type, {bytes / sizeOf(type)}, {}, true});
    for (const Tensor& part : parts)
      buffer.stretches.push_back({plan.chips()[0].addressOf(part), 0, bytes});
  }
}

/// The assembler never sees these names, so they come from the text.
void Symbols::addMacros(std::uint32_t file) {
  for (std::uint32_t line = 1; line <= source_.lineCount(file); ++line) {
    const std::string_view text = trim(source_.line({file, line}).value());
    if (!text.starts_with('#')) continue;
    std::string directive;
    Macro macro{.start = {file, line}};
    std::istringstream(std::string(text.substr(1))) >> directive >> macro.name >> macro.text;
    macro.text.resize(std::min(macro.text.size(), macro.text.find('/')));  // A comment.
    if (macro.text.starts_with('$')) macro.text.erase(0, 1);
    if (directive == "define") macros_.push_back(macro);
    if (directive != "undef") continue;
    for (Macro& earlier : macros_) {
      if (earlier.start.file != file || earlier.name != macro.name) continue;
      earlier.endLine = std::min(earlier.endLine, line);
    }
  }
}

const NamedBuffer* Symbols::findBuffer(std::string_view name) const {
  const auto found = std::ranges::find(buffers_, name, &NamedBuffer::name);
  return found == buffers_.end() ? nullptr : &*found;
}

bool Symbols::canStartWork(const Bundle& bundle) const {
  if (entry_) return bundle.address == *entry_;
  const std::string& file = program().files[bundle.first().location.file];
  return file != "dispatch.S" && file != "seeds.S" && file != "float_mode.S" && file != "copy.S";
}

std::vector<Address> Symbols::findLabel(std::string_view name) const {
  for (const auto tables : {ownLabels_, std::span(&program().globals, 1)}) {
    if (std::vector<Address> found = addressesIn(tables, name); !found.empty()) return found;
  }
  return addressesIn(program().labels, name);
}

Names Symbols::labelNames() const {
  std::set<std::string> names;
  for (const auto& [name, value] : program().globals) names.insert(name);
  for (const SymbolTable& table : program().labels) {
    for (const auto& [name, value] : table) names.insert(name);
  }
  return {names.begin(), names.end()};
}

std::uint32_t Symbols::findFile(std::string_view name) const {
  const Names& files = program().files;
  Names matches;
  for (const std::string& file : files) {
    if (file == name) {
      matches = {file};
      break;
    }
    if (file.ends_with(fmt::format("/{}", name))) matches.push_back(file);
  }
  if (matches.empty()) throw unknownName("file", name, files);
  if (matches.size() > 1) throw Error(fmt::format("'{}' could be {}", name, listOf(matches)));
  return static_cast<std::uint32_t>(std::ranges::find(files, matches[0]) - files.begin());
}

std::vector<Address> Symbols::findLine(SourceLocation line) const {
  SourceLocation next{line.file, UINT32_MAX};
  for (const Bundle& bundle : program().bundles) {
    for (const std::optional<Instruction>* half : {&bundle.main, &bundle.aux}) {
      if (!*half || (*half)->location.file != line.file) continue;
      if ((*half)->location.line >= line.line)
        next.line = std::min(next.line, (*half)->location.line);
    }
  }
  // A line may stand for several instructions in a row.
  std::vector<Address> addresses;
  bool wasOnLine = false;
  for (const Bundle& bundle : program().bundles) {
    if (!std::exchange(wasOnLine, isOnLine(bundle, next)) && isOnLine(bundle, next)) {
      addresses.push_back(bundle.address);
    }
  }
  if (!addresses.empty()) return addresses;
  throw Error(fmt::format("{} has no code from line {} on", program().files[line.file], line.line));
}

/// A macro that may have either of two meanings there, as under `#ifdef`, is left out.
Aliases Symbols::aliasesAt(Address pc) const {
  Aliases aliases = aliases_.at(pc);
  const Bundle* bundle = bundleAt(pc);
  if (bundle == nullptr) return aliases;
  const SourceLocation here = bundle->first().location;
  std::map<std::string, std::string, std::less<>> meanings;
  for (const auto& [name, text, start, endLine] : macros_) {
    const bool holds = start.file == here.file ? start.line < here.line && here.line < endLine
                                               : endLine == UINT32_MAX;
    if (holds && meanings.try_emplace(name, text).first->second != text) meanings[name].clear();
  }
  constexpr unsigned kLongestChain = 8;
  for (auto [name, text] : meanings) {
    for (unsigned i = 0; i < kLongestChain && meanings.contains(text); ++i)
      text = meanings.at(text);
    try {
      if (const std::optional<Operand> registers = parseRegisters(text)) aliases[name] = *registers;
    } catch (const Error&) {
      continue;  // It is some other kind of macro.
    }
  }
  return aliases;
}

std::string Symbols::nameOf(TileAddress place) const {
  for (const NamedBuffer& buffer : buffers_) {
    for (const auto& [start, offset, bytes] : buffer.stretches) {
      if (start.tile != place.tile || place.address - start.address >= bytes) continue;
      return fmt::format("{}[{}]", buffer.name,
                         (offset + place.address - start.address) / sizeOf(buffer.type));
    }
  }
  const bool isData = std::ranges::any_of(program().data, [&](const DataSegment& segment) {
    return place.address - segment.address < segment.bytes.size();
  });
  if (!isData && bundleAt(place.address) == nullptr) return "";
  std::string_view nearest;
  std::int64_t distance = place.address - kMemoryBase + 1;
  for (const SymbolTable& table : program().labels) {
    for (const auto& [name, address] : table) {
      const std::pair own(place.address - address, name.size());
      if (own.first < 0 || own >= std::pair(distance, nearest.size())) continue;
      nearest = name;
      distance = place.address - address;
    }
  }
  return distance == 0 ? std::string(nearest) : fmt::format("{}+{}", nearest, distance);
}

}  // namespace tilesim::debug
