// Does `verify` notice when one instruction of a built-in codelet is wrong?

#include <algorithm>
#include <fstream>
#include <set>

#include <fmt/core.h>
#include <gmock/gmock.h>

#include "sim/verify/mutants.hpp"
#include "tilesim/codelets/builtins.hpp"
#include "tilesim/sim/verify.hpp"

namespace tilesim::test {
namespace {

constexpr Target kFiveTiles = {.tiles = 5};
/// The set that the docs report, and whose equivalent mutants are listed. Cases were added to catch
/// survivors of set 0. If any are added for this one, the next set must take its place.
constexpr unsigned kReportedSet = 1;

bool passes(const Codelet& codelet) {
  const VerifyOptions options = {
      .target = kFiveTiles, .simulation = {.threads = 1}, .replacements = {codelet}};
  return !verifyCodelet(codelet.name, options).failure;
}

/// The names of the mutants that can change no result.
std::set<std::string> equivalentMutants() {
  std::ifstream file(TILESIM_EQUIVALENT_MUTANTS);
  std::set<std::string> lines;
  for (std::string line; std::getline(file, line);) lines.insert(line);
  return lines;
}

/// Otherwise a mutant could be caught for what flattening did to it.
void expectFlatteningToBeHarmless(const std::vector<Mutant>& mutants) {
  std::set<std::string> names;
  for (const Mutant& mutant : mutants) names.insert(mutant.codelet.name);
  for (const std::string& name : names) {
    EXPECT_TRUE(passes(flattened(builtinCodelet(name), kFiveTiles))) << name;
  }
}

void expectCaught(const std::vector<Mutant>& mutants, unsigned leastPercent) {
  const std::set<std::string> equivalent = equivalentMutants();
  std::size_t caught = 0;
  std::size_t missed = 0;
  for (const Mutant& mutant : mutants) {
    const bool isEquivalent = equivalent.contains(mutant.name);
    if (!passes(mutant.codelet)) {
      ++caught;
      EXPECT_FALSE(isEquivalent) << "listed as equivalent, but caught: " << mutant.name;
    } else if (!isEquivalent) {
      ++missed;
      fmt::print("missed at {}: {}\n", mutant.place, mutant.name);
    }
  }
  fmt::print("{} mutants: {} caught, {} missed, {} equivalent\n", mutants.size(), caught, missed,
             mutants.size() - caught - missed);
  EXPECT_GT(caught, 50U) << "too few to judge by";
  EXPECT_GE(100 * caught, leastPercent * (caught + missed));
}

TEST(Mutants, OfASampleOfInstructionsAreCaught) {
  const std::vector<Mutant> mutants = builtinMutants(kFiveTiles, 10, kReportedSet);
  expectFlatteningToBeHarmless({mutants.front(), mutants.back()});
  expectCaught(mutants, 95);  // In a sample, each survivor weighs almost 1%.
}

// A new kind of finding can make that list wrong, and this is the quick way to see.
TEST(Mutants, DISABLED_ThatAreListedAsEquivalentSurvive) {
  const std::set<std::string> equivalent = equivalentMutants();
  for (const Mutant& mutant : builtinMutants(kFiveTiles, 1, kReportedSet)) {
    EXPECT_TRUE(!equivalent.contains(mutant.name) || passes(mutant.codelet)) << mutant.name;
  }
}

// --gtest_random_seed=N chooses a later set. It takes minutes: see docs/reference/verification.md.
TEST(Mutants, DISABLED_OfEveryInstructionAreCaught) {
  const auto set = std::max<unsigned>(GTEST_FLAG_GET(random_seed), kReportedSet);
  const std::vector<Mutant> mutants = builtinMutants(kFiveTiles, 1, set);
  expectFlatteningToBeHarmless(mutants);
  expectCaught(mutants, 97);
}

}  // namespace
}  // namespace tilesim::test
