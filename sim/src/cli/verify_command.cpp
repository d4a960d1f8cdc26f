#include <algorithm>
#include <cctype>
#include <iterator>

#include <fmt/core.h>

#include "cli/commands.hpp"
#include "cli/console.hpp"
#include "support/text.hpp"
#include "tilesim/codelets/builtins.hpp"
#include "tilesim/sim/verify.hpp"

namespace tilesim::cli {
namespace {

Syntax verifySyntax() {
  return {"verify", "[CODELET...]",
          "Checks built-in codelets against the golden model: the output's bits, every generator\n"
          "afterwards, and the bytes beside the output, at awkward lengths and in every mode,\n"
          "with the checker of --check watching.\n"
          "The default is all of them. 'dropout' means every Dropout<...>.",
          verifyOptions({})};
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

/// As one word for a POSIX shell.
std::string shellWord(std::string_view word) {
  const auto isPlain = [](unsigned char c) {
    return std::isalnum(c) != 0 || std::string_view("-_.,/=:+").find(c) != std::string_view::npos;
  };
  if (!word.empty() && std::ranges::all_of(word, isPlain)) return std::string(word);
  std::string text = "'";
  for (const char c : word) text += c == '\'' ? std::string("'\\''") : std::string(1, c);
  return text + "'";
}

std::string commandFor(const std::string& codelet, std::size_t number, const Arguments& arguments) {
  std::string command = fmt::format("tilesim verify {} --case {}", shellWord(codelet), number);
  for (const RequestOption& option : optionsIn(verifySyntax().groups)) {
    for (const std::string& value :
         option.name == "case" ? Names() : arguments.values(option.name)) {
      command += fmt::format(" --{}{}", option.name,
                             option.placeholder.empty() ? "" : ' ' + shellWord(value));
    }
  }
  return command;
}

std::string report(const std::string& codelet, const Verdict& verdict, const Arguments& arguments) {
  if (!verdict.failure) {
    return fmt::format("ok, {} {}", verdict.cases, verdict.cases == 1 ? "case" : "cases");
  }
  if (!verdict.failedCase) return "FAILED: " + *verdict.failure;
  return fmt::format("FAILED: {}\n  To run it again: {}", *verdict.failure,
                     commandFor(codelet, *verdict.failedCase, arguments));
}

}  // namespace

ExitStatus verifyCommand(Words words, const Caller& /*caller*/) {
  if (asksForHelp(words)) return done(helpText(verifySyntax()));
  const Arguments arguments(words, verifySyntax());
  Request request;
  arguments.fill(request);
  const VerifyOptions options = request.forVerification();
  const Names codelets = chooseCodelets(arguments.operands());
  const std::size_t width = std::ranges::max(codelets, {}, &std::string::size).size();

  std::size_t passes = 0;
  for (const std::string& codelet : codelets) {
    const Verdict verdict = verifyCodelet(codelet, options);
    passes += verdict.failure ? 0 : 1;
    print(fmt::format("{:{}}  {}\n", codelet, width, report(codelet, verdict, arguments)));
  }
  print(fmt::format("{} of {} match the golden model\n", passes, codelets.size()));
  return passes == codelets.size() ? ExitStatus::Done : ExitStatus::Failed;
}

}  // namespace tilesim::cli
