#include "tilesim/isa/listing.hpp"

#include <algorithm>
#include <map>

#include <fmt/core.h>

#include "assembler/text.hpp"

namespace tilesim {
namespace {

using assembly::countOf;
using assembly::printable;

/// The lines that go between bundles, by the address that they come before.
class Notes {
 public:
  Notes(const Program& program, const SlotCosts& costs) {
    for (const CodeLoop& loop : findLoops(program, costs)) {
      lines_.emplace(loop.end, fmt::format("{:9}// loop from 0x{:05X}: {}\n", "", loop.begin,
                                           countOf(loop.slots, "slot")));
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

  /// The address of the next line, or `limit` if that is lower.
  Address next(Address limit) const {
    return lines_.empty() ? limit : std::min(limit, lines_.begin()->first);
  }

 private:
  std::multimap<Address, std::string> lines_;
};

}  // namespace

std::string listing(const Program& program, const SlotCosts& costs) {
  std::vector<std::string> code;
  std::size_t width = 0;
  for (const Bundle& bundle : program.bundles)
    width = std::max(width, code.emplace_back(disassemble(bundle)).size());

  Notes notes(program, costs);
  std::string text;
  auto segment = program.data.begin();
  const auto listDataBefore = [&](Address limit) {
    for (; segment != program.data.end() && segment->address < limit; ++segment) {
      const auto end = static_cast<Address>(segment->address + segment->bytes.size());
      for (Address address = segment->address; address < end; address = notes.next(end)) {
        text += notes.takeUpTo(address);
        text += fmt::format("0x{:05X}  // data: {}\n", address,
                            countOf(notes.next(end) - address, "byte"));
      }
    }
  };
  for (std::size_t i = 0; i < code.size(); ++i) {
    const Bundle& bundle = program.bundles[i];
    listDataBefore(bundle.address);
    text += notes.takeUpTo(bundle.address);
    text += fmt::format("0x{:05X}  {:{}}  // {}\n", bundle.address, code[i], width,
                        printable(program.describe(bundle.first().location)));
  }
  listDataBefore(~Address{0});
  return text + notes.takeUpTo(~Address{0});
}

}  // namespace tilesim
