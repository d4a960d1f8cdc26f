// Any bytes must assemble and list, or be refused with an `AssemblyError`.

#include <algorithm>
#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "fuzzers.hpp"
#include "tilesim/isa/assembler.hpp"
#include "tilesim/isa/listing.hpp"

namespace tilesim {
namespace {

/// Form feeds part the input into a few files, "0", "1" and so on, which can include each other.
std::vector<Source> splitFiles(std::string_view text) {
  constexpr std::size_t kMostFiles = 3;
  std::vector<Source> files;
  while (!text.empty() && files.size() < kMostFiles) {
    const std::size_t end = std::min(text.find('\f'), text.size() - 1) + 1;
    files.push_back({std::to_string(files.size()), std::string(text.substr(0, end))});
    if (files.back().text.ends_with('\f')) files.back().text.pop_back();
    text.remove_prefix(end);
  }
  return files;
}

}  // namespace

void fuzzAssembler(std::string_view bytes) {
  const std::vector<Source> files = splitFiles(bytes);
  const auto include = [&](std::string_view name, std::string_view) -> std::optional<Source> {
    const auto found = std::ranges::find(files, name, &Source::name);
    return found == files.end() ? std::nullopt : std::optional(*found);
  };
  SlotCosts costs{.misalignedBranchSlots = 1};
  costs.slots.fill(1);
  try {
    listing(assemble(files, {{{"CTXT_WORKERS", 6}}, include}), costs);
  } catch (const AssemblyError&) {
    return;
  }
}

}  // namespace tilesim
