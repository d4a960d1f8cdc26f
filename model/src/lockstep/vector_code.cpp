#include "lockstep/vector_code.hpp"

#include <algorithm>

namespace tilesim {
namespace {

template <typename Kernel>
Kernel find(const std::vector<KernelRow<Kernel>>& rows, const Instruction& instruction) {
  const auto row = std::ranges::find_if(rows, [&](const KernelRow<Kernel>& candidate) {
    return candidate.mnemonic == instruction.opcode->mnemonic &&
           (candidate.accepts == nullptr || candidate.accepts(instruction));
  });
  return row == rows.end() ? nullptr : row->kernel;
}

/// Kernels write without asking, so dropped results go to the discard rows. Fails for an operand
/// that is dropped but also read, as the pointer of `ld32step $m0, $m1, $mzero+=, 1` is.
bool redirectDroppedWrites(const Instruction& instruction, Operands& operands) {
  operands = instruction.operands;
  for (std::size_t i = 0; i < instruction.form->size(); ++i) {
    const OperandForm& role = (*instruction.form)[i];
    if (!role.written || reg::isWritable(static_cast<Register>(operands[i].value))) continue;
    if (role.read) return false;
    operands[i].value = ContextState::kDiscard;
  }
  return true;
}

/// The kernels have the Mk2's units built in.
bool usesChangedUnit(const Bundle& bundle, const Target& target) {
  return target.units != UnitDesigns{} && bundle.aux &&
         bundle.aux->opcode->has(trait::kDraws | trait::kRounds);
}

VectorBundle vectorise(const Bundle& bundle, const KernelTable& kernels) {
  VectorBundle result;
  if (bundle.main) {
    result.main = find(kernels.main, *bundle.main);
    if (!result.main || !redirectDroppedWrites(*bundle.main, result.mainOperands)) return {};
  }
  if (bundle.aux) {
    result.aux = find(kernels.aux, *bundle.aux);
    if (!result.aux || !redirectDroppedWrites(*bundle.aux, result.auxOperands)) return {};
    result.setsFlags = bundle.aux->opcode->has(trait::kSetsFlags);
    result.auxAlone = {bundle.address, std::nullopt, bundle.aux};
  }
  if (bundle.isDual() && (bundle.main->writes() & bundle.aux->reads()) != 0) {
    // Every main kernel that writes $a registers writes them as its first operand.
    Operand& loaded = result.mainOperands[0];
    if (loaded.registers > 2) return {};
    result.releaseOperands.fill(loaded);
    loaded.value = result.releaseOperands[1].value = result.releaseOperands[2].value =
        ContextState::kShadow;
    const std::string_view move = loaded.registers == 1 ? "or" : "or64";
    result.release = std::ranges::find(kernels.aux, move, &KernelRow<AuxKernel>::mnemonic)->kernel;
  }
  result.isHot = true;
  return result;
}

}  // namespace

std::vector<VectorBundle> vectorise(const Code& code, const KernelTable& kernels) {
  std::vector<VectorBundle> bundles;
  bundles.reserve(code.all().size());
  for (const Decoded& decoded : code.all()) {
    const bool canVectorise = decoded.bundle && !usesChangedUnit(*decoded.bundle, code.target());
    bundles.push_back(canVectorise ? vectorise(*decoded.bundle, kernels) : VectorBundle{});
  }
  return bundles;
}

}  // namespace tilesim
