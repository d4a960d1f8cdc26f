#include <fstream>
#include <sstream>

#include <fmt/core.h>
#include <gtest/gtest.h>

#include "tilesim/model/target.hpp"

namespace tilesim::test {
namespace {

TEST(AccuracyPage, MarksEverythingAsTheModelDoes) {
  std::ostringstream page;
  page << std::ifstream(TILESIM_DOCS "/reference/accuracy.md").rdbuf();
  const auto expectRow = [&](const std::string& row) {
    EXPECT_TRUE(page.view().find(row) != std::string_view::npos) << "the page lacks: " << row;
  };
  for (const auto& [description, basis] : modelledBehaviours()) {
    expectRow(fmt::format("| {} | {} |", description, nameOf(basis)));
  }
  for (const TargetParameter& parameter : targetParameters()) {
    expectRow(fmt::format("| `{}` | {} | {} | {} |", parameter.key, parameter.textIn({}),
                          nameOf(parameter.basis), parameter.meaning));
  }
}

}  // namespace
}  // namespace tilesim::test
