#include "assembler/linker.hpp"

#include "assembler/checks.hpp"
#include "assembler/matching.hpp"
#include "assembler/text.hpp"

namespace tilesim::assembly {
namespace {

class Linker {
 public:
  Linker(std::deque<Object>& objects, const Diagnostics& diagnostics)
      : objects_(objects), diagnostics_(diagnostics) {}

  Program link() && {
    placeSections(true);
    if (program_.end > kMemoryBase) {
      const Address lastInstruction = program_.end - kInstructionBytes;
      program_.end = endOfElement(lastInstruction + fetchReach(ContextKind::Supervisor));
    }
    placeSections(false);

    for (const Object& object : objects_) collectGlobals(object.symbols);
    for (Object& object : objects_) object.symbols.link(globals_);
    for (Object& object : objects_) {
      for (Section& section : object.sections) {
        section.isCode ? addCode(section, object.symbols) : addData(section, object.symbols);
      }
      addSymbols(object.symbols);
    }
    program_.files = diagnostics_.files();
    return std::move(program_);
  }

 private:
  void placeSections(bool code) {
    for (Object& object : objects_) {
      for (Section& section : object.sections) {
        if (section.isCode != code) continue;
        section.start = alignUp(program_.end, section.alignment);
        if (section.size == 0) continue;
        program_.end = *section.start + section.size;
        diagnostics_.at(section.origin, [&] { checkSize(code, program_.end - kMemoryBase); });
      }
    }
  }

  void collectGlobals(const Symbols& symbols) {
    for (const auto& [name, symbol] : symbols.table()) {
      if (!symbol.isGlobal || !symbol.definition) continue;
      const auto [existing, isNew] = globals_.emplace(name, symbol);
      if (isNew) continue;
      throw diagnostics_.error(
          symbol.origin, fmt::format("the global {} is already defined, at {}", quote(name),
                                     diagnostics_.describe(existing->second.origin.location)));
    }
  }

  Instruction instructionOf(const WrittenInstruction& written, const Symbols& symbols) const {
    return diagnostics_.at(written.origin, [&] {
      const Instruction instruction = match(written, symbols);
      checkInstruction(instruction, written.mode);
      return instruction;
    });
  }

  Bundle bundleOf(const WrittenBundle& written, Address address, const Symbols& symbols) const {
    Bundle bundle{address};
    const auto add = [&](const Instruction& half) {
      (half.opcode->pipe == Pipe::Main ? bundle.main : bundle.aux) = half;
    };
    const WrittenInstruction& leading = written.instructions.front();
    const Instruction first = instructionOf(leading, symbols);
    add(first);
    if (written.instructions.size() == 2) {
      const Instruction second = instructionOf(written.instructions.back(), symbols);
      diagnostics_.at(leading.origin, [&] { checkBundle(first, second, leading.mode); });
      add(second);
    }
    return bundle;
  }

  void addCode(const Section& section, const Symbols& symbols) {
    for (const WrittenBundle& written : section.bundles) {
      program_.bundles.push_back(bundleOf(written, *section.start + written.offset, symbols));
    }
    checkRepeats(section, std::span(program_.bundles).last(section.bundles.size()), diagnostics_);
  }

  void addData(Section& section, const Symbols& symbols) {
    for (const Fixup& fixup : section.fixups) {
      diagnostics_.at(fixup.origin, [&] {
        section.store(fixup.offset, fixup.bytes, symbols.numberOf(fixup.value));
      });
    }
    if (section.size > 0) program_.data.push_back({*section.start, std::move(section.data)});
  }

  void addSymbols(const Symbols& symbols) {
    SymbolTable& labels = program_.labels.emplace_back();
    for (const auto& entry : symbols.table()) {
      const Symbols::Symbol& symbol = entry.second;
      const bool isNamedLabel = symbol.isLabel && !entry.first.starts_with(".L");
      if (!symbol.definition || (!isNamedLabel && !symbol.isGlobal)) continue;
      const std::int64_t value =
          diagnostics_.at(symbol.origin, [&] { return symbols.numberOf(*symbol.definition); });
      if (isNamedLabel) labels.emplace(entry.first, value);
      if (symbol.isGlobal) program_.globals.emplace(entry.first, value);
    }
  }

  std::deque<Object>& objects_;
  const Diagnostics& diagnostics_;
  Symbols::Table globals_;
  Program program_;
};

}  // namespace

Program link(std::deque<Object>& objects, const Diagnostics& diagnostics) {
  return Linker(objects, diagnostics).link();
}

}  // namespace tilesim::assembly
