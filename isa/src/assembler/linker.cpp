#include "assembler/linker.hpp"

#include <algorithm>
#include <tuple>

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
    placeSections(SectionKind::Code);
    if (program_.end > kMemoryBase) {
      const Address lastInstruction = program_.end - kInstructionBytes;
      program_.end = endOfElement(lastInstruction + fetchReach(ContextKind::Supervisor));
    }
    placeSections(SectionKind::Data);

    for (const Object& object : objects_) collectGlobals(object.symbols);
    for (Object& object : objects_) object.symbols.link(globals_);
    for (Object& object : objects_) {
      for (Section* section : object.layout) {
        addCode(*section, object.symbols);
        addData(*section, object.symbols);
      }
      addSymbols(object.symbols);
    }
    std::ranges::sort(program_.data, {}, &DataSegment::address);
    program_.files = diagnostics_.files();
    return std::move(program_);
  }

 private:
  void placeSections(SectionKind kind) {
    for (Object& object : objects_) {
      for (Section* section : object.layout) {
        if (section->kind != kind) continue;
        section->start = alignUp(program_.end, section->alignment);
        if (section->size == 0) continue;
        program_.end = *section->start + section->size;
        diagnostics_.at(section->origin,
                        [&] { checkSize(kind == SectionKind::Code, program_.end - kMemoryBase); });
      }
    }
  }

  void collectGlobals(const Symbols& symbols) {
    for (const auto& [name, symbol] : symbols.table()) {
      if (!symbol.isShared() || !symbol.definition) continue;
      const auto [existing, isNew] = globals_.emplace(name, symbol);
      Symbols::Symbol& other = existing->second;
      if (!isNew && !symbol.canBeOverridden() && !other.canBeOverridden()) {
        throw diagnostics_.error(symbol.origin,
                                 fmt::format("the global {} is already defined, at {}", quote(name),
                                             diagnostics_.describe(other.origin.location)));
      }
      if (std::tie(symbol.binding, symbol.commonBytes) > std::tie(other.binding, other.commonBytes))
        other = symbol;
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
        section.store(fixup.offset, fixup.datum, symbols.numberOf(fixup.datum.value));
      });
    }
    std::uint32_t begin = 0;
    const auto addUpTo = [&](std::uint32_t end) {
      if (begin == end) return;
      program_.data.push_back(
          {*section.start + begin, {section.data.begin() + begin, section.data.begin() + end}});
    };
    for (const WrittenBundle& bundle : section.bundles) {
      addUpTo(bundle.offset);
      begin = bundle.offset +
              static_cast<std::uint32_t>(bundle.instructions.size()) * kInstructionBytes;
    }
    addUpTo(section.size);
  }

  void addSymbols(const Symbols& symbols) {
    const auto valueOf = [&](const Symbols::Symbol& symbol) {
      return diagnostics_.at(symbol.origin, [&] { return symbols.numberOf(*symbol.definition); });
    };
    SymbolTable& labels = program_.labels.emplace_back();
    for (const auto& [name, symbol] : symbols.table()) {
      if (!symbol.definition) continue;
      if (symbol.isLabel && !name.starts_with(".L")) labels.emplace(name, valueOf(symbol));
      if (symbol.isShared()) program_.globals.emplace(name, valueOf(globals_.at(name)));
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
