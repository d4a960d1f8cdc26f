#include "engine/runtime_faults.hpp"

#include <algorithm>
#include <utility>

#include <fmt/core.h>

#include "tilesim/codelets/builtins.hpp"

namespace tilesim {
namespace {

std::string without(const std::string& text, const std::string& ending) {
  return text.substr(0, text.size() - ending.size());
}

class RuntimeFault final : public TileFault {
 public:
  /// The report may be a corrected one, and `cause` takes the place of the fault's own words.
  RuntimeFault(const TileFault& fault, const FaultReport& report, const std::string& cause)
      : TileFault(report, ""),
        message_(without(fault.what(), describe(fault.report())) +
                 without(describe(report), describe(report.fault)) + cause) {}

  const char* what() const noexcept override { return message_.what(); }

 private:
  Error message_;  // Unlike a string, it is copied without throwing.
};

void explainIfPastTheEnd(const TileFault& fault, const Program& code) {
  FaultReport report = fault.report();
  if (report.fault.cause != FaultCause::NoInstruction) return;
  const auto last = std::ranges::lower_bound(code.bundles, report.pc, {}, &Bundle::end);
  if (last == code.bundles.end() || last->end() != report.pc) return;
  report.source = code.describe(last->first().location);
  report.instruction = disassemble(*last);
  const std::string message =
      fmt::format("the code runs off its end after this line; it needs `{}`",
                  report.context == ContextId::Supervisor ? "br $lr" : "exitz $mzero");
  throw RuntimeFault(fault, report, message);
}

void explainIfInRuntime(const TileFault& fault, const Executable& executable,
                        const TileView& tile) {
  const FaultReport& report = fault.report();
  if (!isInRuntime(report)) return;
  const Program& code = *executable.code;
  const auto isAt = [&](std::string_view symbol) {
    const auto found = code.globals.find(symbol);
    return found != code.globals.end() && std::cmp_equal(found->second, report.pc);
  };

  std::string explanation;
  if (isAt("_stackoverflow") && report.context == ContextId::Supervisor) {
    explanation =
        fmt::format(": stack overflow; the supervisor has {} bytes", kSupervisorStackBytes);
  } else if (isAt("_stackoverflow")) {
    explanation = fmt::format(": stack overflow; a worker has {} bytes, so ask for more (--stack)",
                              executable.tile.workerStackBytes);
  }
  if (isAt("__divide_by_zero")) explanation = ": integer division by zero";
  if (isAt("abort")) explanation = ": abort was called";

  const Address link = tile.reg(report.context, reg::kLink);
  const auto call = std::ranges::lower_bound(code.bundles, link, {}, &Bundle::end);
  if (call != code.bundles.end() && call->end() == link) {
    explanation += fmt::format("; the last call was at {}", code.describe(call->first().location));
  }
  throw RuntimeFault(fault, report, describe(report.fault) + explanation);
}

}  // namespace

bool isInRuntime(const FaultReport& report) {
  const std::string file = report.source.substr(0, report.source.rfind(':'));
  return file.starts_with("runtime") && findBuiltinSource(file);
}

void explainFault(const TileFault& fault, const Executable& executable, const TileView& tile) {
  explainIfPastTheEnd(fault, *executable.code);
  explainIfInRuntime(fault, executable, tile);
}

}  // namespace tilesim
