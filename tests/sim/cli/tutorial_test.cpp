#include <filesystem>
#include <fstream>
#include <vector>

#include "sim/cli/command_line.hpp"

namespace tilesim {
namespace {

/// A command of a page's `console` blocks, and the pieces of its output that the page shows.
struct ShownCommand {
  std::string text;
  std::vector<std::string> output;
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
    } else if (isInBlock) {
      commands.back().output.push_back(line);
    }
  }
  return commands;
}

using Tutorial = CommandLine;

TEST_F(Tutorial, EachCommandPrintsWhatThePageShows) {
  std::filesystem::copy(TILESIM_SOURCE "/examples/tutorial", directory.path());
  const std::vector<ShownCommand> commands = commandsShownIn(TILESIM_SOURCE "/docs/tutorial.md");
  ASSERT_GT(commands.size(), 10U);

  // They run in one shell, since they share a variable.
  std::string script = "PATH=$(dirname '" TILESIM_PROGRAM "'):$PATH";
  for (std::size_t i = 0; i < commands.size(); ++i) {
    script += "\n{ " + commands[i].text + "; } >" + std::to_string(i) + " 2>&1";
  }
  shell(script);
  for (std::size_t i = 0; i < commands.size(); ++i) {
    for (const std::string& line : commands[i].output) {
      EXPECT_THAT(directory.read(std::to_string(i)), testing::HasSubstr(line)) << commands[i].text;
    }
  }
}

}  // namespace
}  // namespace tilesim
