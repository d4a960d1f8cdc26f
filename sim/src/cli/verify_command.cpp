#include <algorithm>
#include <iterator>

#include <fmt/core.h>

#include "cli/commands.hpp"
#include "cli/console.hpp"
#include "cli/machine_flags.hpp"
#include "text/names.hpp"
#include "tilesim/codelets/builtins.hpp"
#include "verify/harness.hpp"

namespace tilesim::cli {
namespace {

Syntax verifySyntax() {
  return {"verify",
          "[CODELET...]",
          "Checks built-in codelets against the golden model: the output's bits, every generator\n"
          "afterwards, and the bytes beside the output, at awkward lengths and in every mode.\n"
          "The default is all of them. 'dropout' means every Dropout<...>.",
          {{"The cases", {{"--seed", "N", "chooses the inputs and the seeds (default 0)"}}},
           targetFlags(),
           simulationFlags()}};
}

/// "Dropout<half>" is of the family "Dropout".
std::string familyOf(const Codelet& codelet) {
  return codelet.name.substr(0, codelet.name.find('<'));
}

Names codeletsCalled(const std::string& name) {
  if (name.find('<') != std::string::npos) {
    return {findNamed("codelet", name, builtinCodelets(), &Codelet::name).name};
  }
  const std::string family = familyOf(findNamed("codelet", name, builtinCodelets(), familyOf));
  Names members;
  for (const Codelet& codelet : builtinCodelets()) {
    if (familyOf(codelet) == family) members.push_back(codelet.name);
  }
  return members;
}

Names chooseCodelets(const Names& wanted) {
  Names chosen = wanted.empty() ? namesOf(builtinCodelets(), &Codelet::name) : Names();
  for (const std::string& name : wanted) {
    std::ranges::move(codeletsCalled(name), std::back_inserter(chosen));
  }
  return chosen;
}

}  // namespace

ExitStatus verifyCommand(Words words) {
  if (asksForHelp(words)) return done(helpText(verifySyntax()));
  const Arguments arguments(words, verifySyntax());
  VerifyOptions options{.target = readTarget(arguments), .seed = arguments.number("--seed", 0)};
  options.simulation = readSimulationOptions(arguments, options.target);
  const Names codelets = chooseCodelets(arguments.operands());
  const std::size_t width = std::ranges::max(codelets, {}, &std::string::size).size();

  std::size_t passes = 0;
  for (const std::string& codelet : codelets) {
    const auto [cases, failure] = verifyCodelet(codelet, options);
    passes += failure ? 0 : 1;
    print(fmt::format("{:{}}  {}\n", codelet, width,
                      failure ? "FAILED: " + *failure : fmt::format("ok, {} cases", cases)));
  }
  print(fmt::format("{} of {} match the golden model\n", passes, codelets.size()));
  return passes == codelets.size() ? ExitStatus::Done : ExitStatus::Failed;
}

}  // namespace tilesim::cli
