// The readers of plain files. What one accepts must also survive being written and read again.

#include <sstream>
#include <stdexcept>
#include <string>

#include <sys/mman.h>
#include <unistd.h>

#include "fuzzers.hpp"
#include "report/diff.hpp"
#include "run/stored_settings.hpp"
#include "support/npy.hpp"

namespace tilesim {
namespace {

void require(bool holds) {
  if (!holds) throw std::logic_error("the fuzzer's check failed");
}

/// For the readers that take only a path.
class MemoryFile {
 public:
  explicit MemoryFile(std::string_view bytes) {
    require(write(descriptor_, bytes.data(), bytes.size()) == std::ssize(bytes));
  }
  MemoryFile(const MemoryFile&) = delete;
  MemoryFile& operator=(const MemoryFile&) = delete;
  ~MemoryFile() { close(descriptor_); }

  std::string path() const { return "/proc/self/fd/" + std::to_string(descriptor_); }

 private:
  int descriptor_ = memfd_create("input", 0);
};

std::string npyOf(const HostArray& array) {
  std::ostringstream out;
  writeNpy(out, array);
  return out.str();
}

}  // namespace

void fuzzNpy(std::string_view bytes) {
  for (const NpyOptions& options : {NpyOptions{}, NpyOptions{Narrowing::ToOdd, true, true}}) {
    std::string saved;
    if (!accepts([&] { saved = npyOf(readNpy({"x.npy", bytes}, options).array); })) continue;
    require(npyOf(readNpy({"y.npy", saved}).array) == saved);
  }
}

void fuzzTarget(std::string_view bytes) {
  std::string saved;
  if (!accepts([&] { saved = targetFileText(readTargetFile(MemoryFile(bytes).path())); })) return;
  require(targetFileText(readTargetFile(MemoryFile(saved).path())) == saved);
}

/// A form feed parts the two files. Without one, the file must not differ from itself.
void fuzzDiff(std::string_view bytes) {
  const std::size_t end = bytes.find('\f');
  const MemoryFile first(bytes.substr(0, end));
  const MemoryFile second(bytes.substr(end + 1));
  accepts([&] {
    require(!compareFiles(first.path(), second.path()).differs || end != std::string_view::npos);
  });
}

void fuzzRandomStates(std::string_view bytes) {
  const Target target = {.tiles = 1, .workers = 1};
  std::vector<ir::RandomState> states;
  if (!accepts([&] { states = readRandomStates({"a.json", bytes}, target); })) return;
  std::ostringstream saved;
  writeRandomStates(saved, states, target);
  require(readRandomStates({"b.json", saved.view()}, target) == states);
}

}  // namespace tilesim
