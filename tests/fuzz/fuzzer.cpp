// libFuzzer's entry. The environment's TILESIM_FUZZ says what to fuzz.

#include <array>
#include <cstddef>
#include <cstdint>
#include <cstdlib>

#include "fuzzers.hpp"
#include "support/text.hpp"

namespace tilesim {
namespace {

struct Fuzzer {
  std::string_view name;
  void (*take)(std::string_view bytes);
};

const Fuzzer& chosenFuzzer() {
  static constexpr auto kFuzzers = std::to_array<Fuzzer>({{"assembler", fuzzAssembler},
                                                          {"npy", fuzzNpy},
                                                          {"target", fuzzTarget},
                                                          {"log", fuzzDiff},
                                                          {"summary", fuzzDiff},
                                                          {"states", fuzzRandomStates},
                                                          {"onnx", fuzzOnnx},
                                                          {"debugger", fuzzDebugger},
                                                          {"vertex", fuzzVertex}});
  const char* const name = std::getenv("TILESIM_FUZZ");
  return findNamed("TILESIM_FUZZ", name != nullptr ? name : "", kFuzzers, &Fuzzer::name);
}

}  // namespace
}  // namespace tilesim

// NOLINTBEGIN(readability-identifier-naming): these are libFuzzer's names
extern "C" std::size_t LLVMFuzzerMutate(std::uint8_t* data, std::size_t size, std::size_t maxSize);

extern "C" std::size_t LLVMFuzzerCustomMutator(std::uint8_t* data, std::size_t size,
                                               std::size_t maxSize, unsigned seed) {
  static const bool isOnnx = tilesim::chosenFuzzer().take == tilesim::fuzzOnnx;
  if (isOnnx && seed % 4 != 0) {
    const std::string model =
        tilesim::mutateOnnx({reinterpret_cast<const char*>(data), size}, seed);
    if (!model.empty() && model.size() <= maxSize)
      return model.copy(reinterpret_cast<char*>(data), maxSize);
  }
  return LLVMFuzzerMutate(data, size, maxSize);
}

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  static const auto take = tilesim::chosenFuzzer().take;
  take({reinterpret_cast<const char*>(data), size});
  return 0;
}
// NOLINTEND(readability-identifier-naming)
