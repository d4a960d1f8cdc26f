#include "tilesim/isa/listing.hpp"

#include <algorithm>
#include <map>
#include <span>

#include <fmt/core.h>

#include "assembler/text.hpp"

namespace tilesim {
namespace {

using assembly::printable;

/// The lines that go between bundles, by the address that they come before.
class Notes {
 public:
  Notes(const Program& program, const SlotCosts& costs) {
    for (const Loop& loop : findLoops(program, costs)) {
      lines_.emplace(loop.end, fmt::format("{:9}// loop from 0x{:05X}: {} slot{}\n", "", loop.begin,
                                           loop.slots, loop.slots == 1 ? "" : "s"));
    }
    for (const SymbolTable& labels : program.labels) {
      for (const auto& [name, address] : labels) lines_.emplace(address, name + ":\n");
    }
  }

  std::string takeUpTo(Address address) {
    std::string text;
    while (!lines_.empty() && lines_.begin()->first <= address)
      text += lines_.extract(lines_.begin()).mapped();
    return text;
  }

 private:
  std::multimap<std::int64_t, std::string> lines_;
};

}  // namespace

std::string listing(const Program& program, const SlotCosts& costs) {
  std::vector<std::string> code;
  std::size_t width = 0;
  for (const Bundle& bundle : program.bundles)
    width = std::max(width, code.emplace_back(disassemble(bundle)).size());

  Notes notes(program, costs);
  std::string text;
  for (std::size_t i = 0; i < code.size(); ++i) {
    const Bundle& bundle = program.bundles[i];
    text += notes.takeUpTo(bundle.address);
    text += fmt::format("0x{:05X}  {:{}}  // {}\n", bundle.address, code[i], width,
                        printable(program.describe(bundle.first().location)));
  }
  for (const DataSegment& segment : program.data) {
    text += notes.takeUpTo(segment.address);
    text += fmt::format("0x{:05X}  // {} bytes of data\n", segment.address, segment.bytes.size());
  }
  return text + notes.takeUpTo(~Address{0});
}

}  // namespace tilesim
