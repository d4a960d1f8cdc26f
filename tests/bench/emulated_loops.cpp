// Runs the native loop that its argument names, and prints the rate and the result's checksum.

#include <iostream>
#include <string_view>

#include "bench/workload.hpp"

int main(int argc, char** argv) {
  using namespace tilesim::bench;
  if (argc != 2) return 2;
  const NativeLoop loop = std::string_view(argv[1]) == "dropout" ? dropoutLoop : uniformLoop;
  tilesim::TileMapping shares;
  for (std::size_t begin = 0; begin < kEven; begin += kEven / kTiles) {
    shares.push_back({{begin, begin + kEven / kTiles}});
  }
  const std::vector<float> input = inputValues(kEven);
  std::vector<float> output(kEven);
  const double rate = rateOf([&] {
    loop(shares, input, output);
    return static_cast<double>(kEven);
  });
  std::cout << rate << ' ' << checksumOf(output) << '\n';
}
