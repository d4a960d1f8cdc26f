// Any lines must be carried out, or be refused with an `Error` that leaves the debugger as it was.

#include <sstream>
#include <stdexcept>

#include "../sim/debug/session.hpp"
#include "fuzzers.hpp"

namespace tilesim {
namespace {

/// It has a call, a repeat, a draw, a race and a trap.
constexpr const char* kDebuggedSource = R"(
.alias x, $m0
.alias v, $a0:1
.globl entry
entry:
  ld32 $x, $mvertex_base, 0
  call $lr, twice
  st64 $v, $x, 0
  brnz $m0, done
  trap 0
done:
  exitz $mzero
.align 8
twice:
  { rpt 2, 0; fnop }
  { ld64 $a2:3, $x, 0; f16v4add $v, $v, $a2:3 }
  br $lr
)";

}  // namespace

void fuzzDebugger(std::string_view bytes) {
  // Running the preprocessor for each input would take most of the time.
  static debug::Session shared(debug::codelet(kDebuggedSource, {{"buffer", "h=float16[2,4]:1"},
                                                                {"state", "ptr:h"},
                                                                {"tiles", 2},
                                                                {"set", "memory.bytes=65536"},
                                                                {"repeat", 2},
                                                                {"stochastic-rounding", true},
                                                                {"max-cycles", 2000}}));
  debug::Debugger debugger(shared.job, {.checks = bytes.size() % 2 == 1,
                                        .findSource = [](auto&) { return kDebuggedSource; }});
  debug::Commands commands(debugger);
  const auto state = [&] {
    return std::tuple(debugger.moment(), debugger.tile(), debugger.context(), debugger.revision(),
                      debugger.breakpoints().size(), commands.execute("info registers"));
  };
  std::istringstream lines{std::string(bytes)};
  for (std::string line; std::getline(lines, line);) {
    const auto before = state();
    accepts([&] { commands.complete(line); });
    if (!accepts([&] { commands.execute(line); }) && state() != before) {
      throw std::logic_error("a command that was refused has changed something");
    }
  }
}

}  // namespace tilesim
