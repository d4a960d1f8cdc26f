#include "tilesim/codelets/code_image.hpp"

#include <algorithm>
#include <array>
#include <deque>
#include <utility>

#include <fmt/core.h>

#include "embedded_files.hpp"
#include "tilesim/codelets/builtins.hpp"
#include "tilesim/codelets/image_aliases.hpp"

namespace tilesim {
namespace {

constexpr std::size_t kDispatchSource = 0;

static_assert(kSupervisorStackBytes >= kReadAheadBytes);

/// The routines that compiled code calls.
std::vector<Source> runtimeFor(const TileParameters& tile) {
  return {builtinSource("runtime_stores.S"), builtinSource("runtime_memory.S"),
          builtinSource("runtime_divide.S"), builtinSource("runtime_long.S"),
          builtinSource("runtime_faults.S", {{"WORKER_STACK_BYTES", tile.workerStackBytes},
                                             {"SUPERVISOR_STACK_BYTES", kSupervisorStackBytes},
                                             {"STACK_TOP", tile.stackTop()}})};
}

AssemblyOptions optionsFor(const TileParameters& tile) {
  return {
      .symbols = {{"CTXT_WORKERS", tile.workers},
                  {"TILE_MEMORY_BYTES", tile.memoryBytes},
                  {"GENERATOR_IS_LFSR", tile.generatorIsLfsr},
                  {"SHARE_LEFTOVER_SHIFT", kShareLeftoverShift}},
      .include = [](std::string_view name, std::string_view) { return findBuiltinSource(name); },
      .library = runtimeFor(tile)};
}

/// A file that cannot use the offsets goes without, so that codelets of any layout can share it.
bool mayUseOffsets(const Source& source) {
  return source.text.find("FIELD_") != std::string::npos ||
         source.text.find(".include") != std::string::npos;
}

std::vector<Source> sourcesOf(const Codelet& codelet, unsigned workers) {
  std::vector<Source> sources = codelet.linked;
  sources.insert(sources.begin(), codelet.source);
  const StateLayout layout = stateLayout(codelet, workers);
  for (Source& source : sources) {
    if (!mayUseOffsets(source)) continue;
    for (std::size_t i = 0; i < codelet.fields.size(); ++i) {
      source.symbols["FIELD_" + codelet.fields[i].name] = layout.offsets[i];
    }
  }
  return sources;
}

/// No instruction starts here, so a user's code that runs off its end faults, and does not go on
/// into the next codelet. Its size keeps that one's alignment.
Source gap() { return {"gap.S", ".text\n.space 8\n"}; }

bool isBuiltIn(const Source& source) {
  const std::optional<Source> builtin = findBuiltinSource(source.name);
  return builtin && builtin->text == source.text;
}

bool isSameCode(const Source& a, const Source& b) {
  return a.name == b.name && a.symbols == b.symbols && a.text == b.text;
}

/// Codelets that are entries of one and the same source share its code and its global symbols.
std::size_t addOnce(std::vector<Source>& sources, Source source) {
  const auto same =
      std::ranges::find_if(sources, [&](const Source& other) { return isSameCode(other, source); });
  const std::size_t index = same - sources.begin();
  if (same == sources.end()) sources.push_back(std::move(source));
  return index;
}

struct ImageSources {
  std::vector<Source> all;
  std::vector<std::vector<std::size_t>> ofCodelet;

  ImageSources(std::span<const Codelet> codelets, const TileParameters& tile)
      : all{builtinSource("dispatch.S", {{"STACK_TOP", tile.stackTop()}})} {
    for (const Codelet& codelet : codelets) {
      std::vector<std::size_t>& own = ofCodelet.emplace_back();
      const std::size_t before = all.size();
      for (Source& source : sourcesOf(codelet, tile.workers)) {
        own.push_back(addOnce(all, std::move(source)));
      }
      if (all.size() > before && !isBuiltIn(codelet.source)) all.push_back(gap());
    }
  }
};

/// Assembling is most of the work of a small job, and `verify` and sweeps run many with one code.
Program assembleOrRecall(std::vector<Source> sources, const TileParameters& tile) {
  struct Assembled {
    std::vector<Source> sources;
    AssemblyOptions options;
    Program program;
  };
  constexpr std::size_t kMostKept = 16;
  thread_local std::deque<Assembled> recent;

  const AssemblyOptions options = optionsFor(tile);
  // What a user's file includes may have changed.
  if (std::ranges::any_of(sources,
                          [](const Source& source) { return source.include != nullptr; })) {
    return assemble(sources, options);
  }
  for (const Assembled& earlier : recent) {
    if (earlier.options.symbols == options.symbols &&
        std::ranges::equal(earlier.options.library, options.library, isSameCode) &&
        std::ranges::equal(earlier.sources, sources, isSameCode)) {
      return earlier.program;
    }
  }
  Program program = assemble(sources, options);
  if (recent.size() == kMostKept) recent.pop_back();
  recent.push_front({std::move(sources), options, program});
  return program;
}

Address dispatchLabel(const Program& program, const char* name) {
  return static_cast<Address>(program.labels[kDispatchSource].at(name));
}

}  // namespace

Address TileParameters::scratchOf(unsigned worker) const {
  const Address above = (workers - 1 - worker) * (workerStackBytes + kWorkerScratchBytes);
  return stackTop() - kSupervisorStackBytes - above - kWorkerScratchBytes;
}

Address TileParameters::stackTop() const {
  return (kMemoryBase + memoryBytes) / kMaxAlignment * kMaxAlignment - kMaxAlignment;
}

CodeImage::CodeImage(std::span<const Codelet> codelets, const TileParameters& tile) {
  ImageSources sources(codelets, tile);
  const auto program = std::make_shared<Program>(assembleOrRecall(std::move(sources.all), tile));
  program_ = program;
  for (std::size_t i = 0; i < codelets.size(); ++i) {
    const Codelet& codelet = codelets[i];
    units_.push_back({codelet.name, std::move(sources.ofCodelet[i])});
    program->globals.insert_or_assign(codelet.name, label(i, codelet.entry));
    if (codelet.separation) {
      program->globals.insert_or_assign(codelet.name + " (fallback)",
                                        label(i, codelet.separation->fallbackEntry));
    }
  }
}

Address CodeImage::dispatchEntry() const { return dispatchLabel(*program_, "dispatch"); }

Address CodeImage::addressOf(DispatchAction action) const {
  static constexpr std::array kLabels = {"runOne", "runAll", "callOne", "wait", "finish"};
  return dispatchLabel(*program_, kLabels.at(static_cast<std::size_t>(action)));
}

Address CodeImage::label(std::size_t codelet, std::string_view name) const {
  const Unit& unit = units_.at(codelet);
  for (const std::size_t source : unit.sources) {
    const SymbolTable& labels = program_->labels[source];
    if (const auto found = labels.find(name); found != labels.end()) {
      return static_cast<Address>(found->second);
    }
  }
  throw Error(fmt::format("the source of codelet {} has no label '{}'", unit.codelet, name));
}

AliasTable findAliases(std::span<const Codelet> codelets, const TileParameters& tile) {
  return findAliases(ImageSources(codelets, tile).all, optionsFor(tile));
}

Program assembleAlone(const Codelet& codelet, const TileParameters& tile) {
  return assemble(sourcesOf(codelet, tile.workers), optionsFor(tile));
}

}  // namespace tilesim
