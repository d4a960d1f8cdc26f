// Any description of a vertex's buffers, structs and state must run, or end in an `Error`.

#include <algorithm>
#include <array>
#include <sstream>

#include "../sim/debug/session.hpp"
#include "fuzzers.hpp"

namespace tilesim {
namespace {

/// It follows the first field twice, as a vertex with a list of pointers does.
constexpr const char* kFollowingSource = R"(
.globl entry
entry:
  ld32 $m0, $mvertex_base, 0
  ld32 $m1, $m0, 0
  ld32 $m2, $m1, 0
  st32 $m2, $m1, 0
  exitz $mzero
)";

}  // namespace

/// Each line is an option of `exec` and its value.
void fuzzVertex(std::string_view bytes) {
  static constexpr auto kOptions =
      std::to_array<std::string_view>({"buffer", "struct", "state", "at", "stack", "ignore"});
  // Two tiles split the buffers, and a small memory keeps the largest of them quick.
  debug::Options options = {{"tiles", 2}, {"set", "memory.bytes=327680"}, {"max-cycles", 5000}};
  std::istringstream lines{std::string(bytes)};
  for (std::string name, value; lines >> name && std::getline(lines >> std::ws, value);) {
    // A buffer without a shape in brackets would name a file.
    const bool isFile = name == "buffer" && value.find('[') == std::string::npos;
    if (!isFile && std::ranges::count(kOptions, name) != 0) options.emplace_back(name, value);
  }
  accepts([&] {
    InputPaths paths;
    std::vector<Finding> findings;
    runJob(prepare(debug::codelet(kFollowingSource, options), paths), {.findings = &findings});
  });
}

}  // namespace tilesim
