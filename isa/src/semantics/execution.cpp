#include "semantics/execution.hpp"

namespace tilesim {

Effects execute(const Bundle& bundle, const ExecutionContext& context) {
  Effects effects;
  Execution execution(bundle, context, effects);
  if (bundle.main) execution.run(*bundle.main);
  if (bundle.aux && !effects.fault) execution.run(*bundle.aux);
  execution.commit();
  return effects;
}

[[gnu::noinline]] void Execution::raiseFlagsAndFaults() {
  const FpFlags raised = flags_ | lateFlags_;
  const FpFlags trapped = raised == 0 ? 0 : raised & get(reg::kFpControl);
  if (effects_.fault || (trapped & flags_) != 0) {
    effects_.registers.clear();
    effects_.tileRegisters.clear();
  }
  if (raised != 0) set(reg::kFpStatus, get(reg::kFpStatus) | raised);
  if (trapped != 0) fault({FaultCause::FloatingPoint, trapped});
  if (effects_.fault) continueWith({Flow::Kind::Halt});
}

/// Nothing is fetched from region 1, even where the window runs over the end of region 0.
inline bool Execution::clashesWithFetch(Address address) const {
  const unsigned element = elementOf(address);
  return address < kInterleavedBase && element >= elementOf(context_.fetchFirst) &&
         element <= elementOf(context_.fetchLast);
}

void Execution::checkClashes(std::span<const Port> ports) {
  for (std::size_t i = 0; i < ports.size(); ++i) {
    const Address address = ports[i].access.address;
    if (clashesWithFetch(address)) return fault({FaultCause::FetchClash, address});
    for (const Port& earlier : ports.first(i)) {
      if (elementOf(earlier.access.address) == elementOf(address)) {
        return fault({FaultCause::ElementClash, address});
      }
    }
  }
}

semantics::Pair Execution::round(RoundingRequest& request) {
  request.stochastic = roundsStochastically();
  request.nanOnOverflow = (get(reg::kFpControl) & kFpNanOnOverflow) != 0;
  const RoundingResult result =
      context_.datapath.round(request, request.stochastic ? draw(0) : Draw{});
  flags_ |= result.flags;
  return result.halves;
}

std::array<float, kMatrixUnits> Execution::multiply(MatrixShape shape,
                                                    std::array<unsigned, 2> columns,
                                                    std::array<Word, 2> input) {
  const bool isFloat = shape.type == MatrixInput::Float;
  MatrixRequest request{shape};
  for (unsigned set = 0; set < shape.sets; ++set) {
    request.inputs[set] = isFloat ? input[set] : semantics::pairOf(input[0], input[1]);
  }
  shape.forEachUnit([&](unsigned set, unsigned unit) {
    const auto weight = [&](unsigned i) { return get(weightRegister(unit, columns[set] + i)); };
    request.weights[unit] = semantics::pairOf(weight(0), isFloat ? 0 : weight(1));
  });
  request.fp8Formats = get(reg::kFpFormats);
  request.fp8Scale = get(reg::kFpScale);
  const MatrixResult result = context_.datapath.multiply(request);
  flags_ |= result.flags;
  return result.terms;
}

Execution::Word Execution::readCsr(unsigned index) {
  const std::optional<Word> value = tile().readCsr(index);
  if (!value) fault({FaultCause::UnknownCsr, index});
  return value.value_or(0);
}

}  // namespace tilesim
