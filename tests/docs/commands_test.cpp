// Runs the commands that the README and the docs show. The tutorial and the Python page have tests
// of their own, and what stands in a fence needs files or programs from elsewhere.

#include <regex>

#include "sim/onnx/model_files.hpp"

namespace tilesim {
namespace {

namespace fs = std::filesystem;

std::string textOf(const fs::path& path) {
  std::ostringstream text;
  text << std::ifstream(path).rdbuf();
  return text.str();
}

Words commandsIn(const fs::path& page) {
  const std::regex start("    (mpirun .*)?(build/)?tilesim .*");
  std::istringstream text(textOf(page));
  Words commands;
  bool isFenced = false;
  for (std::string line; std::getline(text, line);) {
    isFenced ^= line.starts_with("```");
    if (!commands.empty() && commands.back().ends_with('\\')) {
      commands.back() += '\n' + line;
    } else if (!isFenced && std::regex_match(line, start)) {
      commands.push_back(line);
    }
  }
  return commands;
}

std::vector<fs::path> pages() {
  std::vector<fs::path> paths = {TILESIM_SOURCE "/README.md"};
  for (const auto& entry : fs::recursive_directory_iterator(TILESIM_SOURCE "/docs")) {
    if (entry.path().extension() == ".md") paths.push_back(entry.path());
  }
  return paths;
}

class Docs : public ModelFiles {
 protected:
  void supplyFiles() const {
    save("input {name: 'x' type {tensor_type {elem_type: 1}}}" + input("w", kFloat, {"8"}) +
         node("Mul", {"x", "w"}, {"y"}) + outputs({"y"}));
    outputOf("run normal --shape 4,8 --out x.npy");
    outputOf("run normal --shape 8 --out w.npy");
    shell("mkdir -p build/demo; cp x.npy build/demo; mv m.onnx model.onnx; ln -sf '" TILESIM_PROGRAM
          "' build/tilesim; ln -sfn '" TILESIM_SOURCE "/examples' examples");
  }
};

TEST_F(Docs, EveryCommandWorks) {
  const std::string environment =
      "export PATH=$PWD/build:$PATH OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1 "
      "OMPI_MCA_rmaps_base_oversubscribe=1 OMPI_MCA_btl=self,tcp OMPI_MCA_btl_tcp_if_include=lo "
      "OMPI_MCA_oob_tcp_if_include=lo; ";
  unsigned count = 0;
  for (const fs::path& page : pages()) {
    supplyFiles();
    for (const std::string& command : commandsIn(page)) {
      if (command.find("mpirun") != std::string::npos && TILESIM_HAS_MPI == 0) continue;
      const Outcome outcome = shell(fmt::format("{}{{ {}\n}}", environment, command));
      EXPECT_EQ(outcome.status, command.ends_with("# Exits with 1.") ? 1 : 0)
          << page << command << '\n'
          << outcome.err;
      ++count;
    }
  }
  EXPECT_GT(count, 30);
}

/// As GitHub makes them.
std::set<std::string> anchorsOf(const fs::path& page) {
  std::set<std::string> anchors;
  std::istringstream text(textOf(page));
  for (std::string line; std::getline(text, line);) {
    if (!line.starts_with('#')) continue;
    std::string anchor;
    for (const unsigned char c : line.substr(line.find(' ') + 1)) {
      if (std::isalnum(c) != 0 || c == '-' || c == '_')
        anchor += static_cast<char>(std::tolower(c));
      if (c == ' ') anchor += '-';
    }
    anchors.insert(anchor);
  }
  return anchors;
}

TEST_F(Docs, EveryLinkLeadsSomewhere) {
  const std::regex link(R"(\]\(([\w./-]*)(#([\w-]+))?\))");
  for (const fs::path& page : pages()) {
    const std::string text = textOf(page);
    for (std::sregex_iterator match(text.begin(), text.end(), link), end; match != end; ++match) {
      const fs::path target = match->length(1) == 0 ? page : page.parent_path() / match->str(1);
      EXPECT_TRUE(fs::exists(target)) << page << ": " << match->str();
      EXPECT_TRUE(match->length(3) == 0 || anchorsOf(target).contains(match->str(3)))
          << page << ": " << match->str();
    }
  }
}

}  // namespace
}  // namespace tilesim
