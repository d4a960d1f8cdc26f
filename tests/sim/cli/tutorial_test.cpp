#include <filesystem>
#include <fstream>
#include <vector>

#include <fmt/core.h>

#include "sim/cli/command_line.hpp"

namespace tilesim {
namespace {

/// A command of a page's `console` blocks, and the pieces of its output that the page shows.
struct ShownCommand {
  std::string text;
  std::vector<std::string> output;
  std::string input;  // What is typed at the debugger's prompt.
};

std::vector<ShownCommand> commandsShownIn(const std::filesystem::path& page) {
  std::vector<ShownCommand> commands;
  std::ifstream file(page);
  bool isInBlock = false;
  for (std::string line; std::getline(file, line);) {
    if (line.starts_with("```")) {
      isInBlock = line == "```console";
    } else if (isInBlock && line.starts_with("$ ")) {
      commands.push_back({line.substr(2)});
    } else if (isInBlock && commands.back().text.ends_with('\\')) {
      commands.back().text += '\n' + line;
    } else if (isInBlock && line.starts_with("(tilesim) ")) {
      commands.back().input += line.substr(line.find(' ') + 1) + '\n';
    } else if (isInBlock) {
      commands.back().output.push_back(line);
    }
  }
  return commands;
}

class Transcript : public CommandLine, public testing::WithParamInterface<const char*> {};

TEST_P(Transcript, EachCommandPrintsWhatThePageShows) {
  std::filesystem::copy(TILESIM_SOURCE "/examples/tutorial", directory.path());
  const std::vector<ShownCommand> commands =
      commandsShownIn(std::filesystem::path(TILESIM_SOURCE) / GetParam());
  ASSERT_FALSE(commands.empty());

  // They run in one shell, since they share a variable.
  std::string script = "ln -s \"$(dirname '" TILESIM_PROGRAM "')\" build; PATH=$PWD/build:$PATH";
  for (std::size_t i = 0; i < commands.size(); ++i) {
    script += fmt::format("\n{{ {}; }} >{} 2>&1 <<'END'\n{}END\n:", commands[i].text, i,
                          commands[i].input);
  }
  shell(script);
  for (std::size_t i = 0; i < commands.size(); ++i) {
    std::string output = directory.read(std::to_string(i));
    for (const std::string& line : commands[i].output) {
      ASSERT_THAT(output, testing::HasSubstr(line)) << commands[i].text;
      if (!commands[i].input.empty()) output.erase(0, output.find(line) + line.size());
    }
  }
}

INSTANTIATE_TEST_SUITE_P(Docs, Transcript,
                         testing::Values("README.md", "docs/guides/tutorial.md",
                                         "docs/guides/debugger.md",
                                         "docs/guides/profiles-and-sweeps.md",
                                         "docs/guides/traces.md", "docs/reference/accumulate.md"));

}  // namespace
}  // namespace tilesim
