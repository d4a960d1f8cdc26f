#include <algorithm>
#include <tuple>

#include "assembler/repeat.hpp"
#include "tilesim/isa/listing.hpp"

namespace tilesim {
namespace {

/// A call has a label too, but comes back: it is the one that writes a register without reading it.
std::optional<Address> branchTarget(const Bundle& bundle) {
  if (!bundle.main || bundle.main->form->empty()) return std::nullopt;
  const Form& form = *bundle.main->form;
  if (form.back().shapes.front().kind != OperandShape::Kind::Label || !form.front().read)
    return std::nullopt;
  return bundle.main->operands.at(form.size() - 1).value;
}

std::uint32_t slotsOf(const std::optional<Instruction>& instruction, const SlotCosts& costs) {
  return instruction ? costs.slots.at(static_cast<std::size_t>(instruction->opcode->latency)) : 0;
}

}  // namespace

std::vector<CodeLoop> findLoops(const Program& program, const SlotCosts& costs) {
  const std::vector<Bundle>& bundles = program.bundles;
  std::vector<std::uint64_t> slotsBefore = {0};
  for (const Bundle& bundle : bundles) {
    slotsBefore.push_back(slotsBefore.back() +
                          std::max(slotsOf(bundle.main, costs), slotsOf(bundle.aux, costs)));
  }
  const auto indexOf = [&](Address address) {
    return std::ranges::lower_bound(bundles, address, {}, &Bundle::address) - bundles.begin();
  };

  std::vector<CodeLoop> loops;
  const auto add = [&](Address begin, Address end, std::uint32_t extraSlots) {
    loops.push_back(
        {begin, end, slotsBefore[indexOf(end)] - slotsBefore[indexOf(begin)] + extraSlots});
  };
  for (const Bundle& bundle : bundles) {
    if (const std::optional<Address> end = assembly::repeatEnd(bundle)) add(bundle.end(), *end, 0);
    const std::optional<Address> target = branchTarget(bundle);
    if (!target || *target > bundle.address) continue;
    const Bundle& first = bundles[indexOf(*target)];
    if (first.address != *target) continue;
    const bool isMisaligned = first.isDual() && first.address % assembly::kBundleBytes != 0;
    add(first.address, bundle.end(), isMisaligned ? costs.misalignedBranchSlots : 0);
  }
  std::ranges::sort(loops, [](const CodeLoop& a, const CodeLoop& b) {
    return std::tie(a.end, b.begin) < std::tie(b.end, a.begin);
  });
  return loops;
}

}  // namespace tilesim
