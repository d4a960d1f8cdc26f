#include "core/named_registers.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "assembler/register_names.hpp"

namespace tilesim {
namespace {

/// These set off something when written, and hold nothing.
bool isWriteOnly(ContextKind context, unsigned index) {
  return context == ContextKind::Worker ? index == csr::kFpClear || index == csr::kPrngSeed
                                        : index == csr::kControl;
}

}  // namespace

std::uint32_t NamedRegister::read(const Stepper& tile, ContextId context) const {
  if (kind == Kind::Own) return tile.view().reg(context, static_cast<Register>(index));
  if (kind == Kind::Shared) return tile.view().reg(static_cast<TileRegister>(index));
  return tile.readCsr(context, index).value();
}

void NamedRegister::write(Stepper& tile, ContextId context, std::uint32_t value) const {
  if (kind == Kind::Shared) {
    tile.view().reg(static_cast<TileRegister>(index)) = value;
    ++tile.view().reg(TileRegister::WeightVersion);
  } else if (kind == Kind::Own && reg::isWritable(static_cast<Register>(index))) {
    tile.view().reg(context, static_cast<Register>(index)) = value;
  } else if (kind == Kind::Own || !tile.writeCsr(context, index, value)) {
    throw Error(name + " is read-only");
  }
}

std::vector<NamedRegister> namedRegisters(const Stepper& tile, ContextKind context) {
  using Kind = NamedRegister::Kind;
  const bool isWorker = context == ContextKind::Worker;
  std::vector<NamedRegister> registers;
  registers.reserve(reg::kCount + kWeightRegisters);
  for (Register r = 0; r < (isWorker ? reg::accumulator(reg::kAccumulators) : reg::a(0)); ++r) {
    registers.push_back({reg::nameOf(r), Kind::Own, r});
  }
  for (unsigned i = 0; i < kWeightRegisters; ++i) {
    registers.push_back({nameOf(weightRegister(i)), Kind::Shared, indexOf(weightRegister(i))});
  }
  for (const csr::Name& known : csr::names()) {
    if (known.onlyIn.value_or(context) == context && !isWriteOnly(context, known.index) &&
        tile.readCsr(isWorker ? workerId(0) : ContextId::Supervisor, known.index)) {
      registers.push_back({fmt::format("${}", known.name), Kind::Csr, known.index});
    }
  }
  return registers;
}

const NamedRegister* findRegister(std::span<const NamedRegister> registers, std::string_view name) {
  if (name.starts_with('$')) name.remove_prefix(1);
  const std::optional<Operand> own = assembly::builtInRegister(name);
  const auto found = std::ranges::find_if(registers, [&](const NamedRegister& each) {
    if (!own) return assembly::equalIgnoringCase(std::string_view(each.name).substr(1), name);
    return own->registers == 1 && each.kind == NamedRegister::Kind::Own && each.index == own->value;
  });
  return found == registers.end() ? nullptr : &*found;
}

std::optional<Operand> parseRegisters(std::string_view name) {
  const std::size_t colon = name.find(':');
  const std::optional<Operand> first = assembly::builtInRegister(name.substr(0, colon));
  if (!first || colon == std::string_view::npos) return first;
  try {
    return assembly::qualified(*first, name.substr(colon + 1));
  } catch (const std::runtime_error& error) {
    throw Error(error.what());
  }
}

std::string nameOf(TileRegister r) {
  if (r >= TileRegister::FirstWeight) {
    return fmt::format("$CWEI[{}]", indexOf(r) - indexOf(TileRegister::FirstWeight));
  }
  switch (r) {
    case TileRegister::DebugData: return "$DBG_DATA";
    case TileRegister::WeightPointer: return "$CCCSLOAD";
    default: return "";
  }
}

}  // namespace tilesim
