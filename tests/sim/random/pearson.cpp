#include "sim/random/pearson.hpp"

#include <cmath>
#include <cstdint>
#include <unordered_map>
#include <vector>

#include <boost/math/distributions/binomial.hpp>
#include <boost/math/distributions/chi_squared.hpp>

namespace tilesim::test {
namespace {

/// The chance of a sum at least that large.
double pValue(double chiSquared, std::size_t freedoms) {
  return cdf(complement(boost::math::chi_squared(static_cast<double>(freedoms)), chiSquared));
}

}  // namespace

Distribution binomialDistribution(int trials, double probability) {
  const boost::math::binomial successes(trials, probability);
  Distribution law;
  for (int count = 0; count <= trials; ++count) law[count] = pdf(successes, count);
  return law;
}

double goodnessOfFit(std::span<const double> outcomes, const Distribution& law) {
  std::unordered_map<double, double> counts;
  for (const double outcome : outcomes) ++counts[outcome];
  std::vector<std::pair<double, double>> cells(1);  // Expected, observed.
  for (const auto& [outcome, probability] : law) {
    if (cells.back().first >= 20) cells.emplace_back();
    cells.back().first += probability * static_cast<double>(outcomes.size());
    cells.back().second += counts[outcome];
  }
  if (counts.size() > law.size()) return 0;
  if (cells.back().first < 20) {
    cells.front().first += cells.back().first;
    cells.front().second += cells.back().second;
    cells.pop_back();
  }
  double sum = 0;
  for (const auto& [expected, observed] : cells) sum += std::pow(observed - expected, 2) / expected;
  return pValue(sum, cells.size() - 1);
}

double independence(std::span<const double> words, std::size_t distance, unsigned shift) {
  const auto digit = [&](std::size_t i) {
    return static_cast<std::int64_t>(words[i]) >> shift & 15;
  };
  std::vector<double> table(256);
  std::vector<double> rows(16);
  std::vector<double> columns(16);
  for (std::size_t i = 0; i < words.size(); ++i) {
    if ((i & distance) != 0) continue;  // Each word is in one pair.
    ++table[16 * digit(i) + digit(i + distance)];
    ++rows[digit(i)];
    ++columns[digit(i + distance)];
  }
  const double pairs = static_cast<double>(words.size()) / 2;
  double sum = 0;
  for (std::size_t cell = 0; cell < table.size(); ++cell) {
    const double expected = rows[cell / 16] * columns[cell % 16] / pairs;
    sum += std::pow(table[cell] - expected, 2) / expected;
  }
  return pValue(sum, 225);
}

}  // namespace tilesim::test
