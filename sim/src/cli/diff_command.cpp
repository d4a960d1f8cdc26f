#include "cli/commands.hpp"
#include "cli/console.hpp"
#include "report/comparison.hpp"

namespace tilesim::cli {

ExitStatus diffCommand(Words words, const Caller& caller) {
  const Syntax syntax = {
      "diff", "A B",
      "Shows where two instruction logs first differ, or the change in each step between two\n"
      "summaries from --json. The exit status is 1 if they differ."};
  if (asksForHelp(words)) return done(helpText(syntax));
  const std::vector<std::string> files = Arguments(words, syntax, caller).operands();
  if (files.size() != 2) throw Error("diff needs two files (see 'tilesim diff --help')");
  const Comparison comparison = compareFiles(files[0], files[1]);
  print(comparison.text);
  return comparison.differs ? ExitStatus::Failed : ExitStatus::Done;
}

}  // namespace tilesim::cli
