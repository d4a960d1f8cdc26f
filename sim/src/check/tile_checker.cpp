#include "check/tile_checker.hpp"

#include <algorithm>
#include <utility>

#include <fmt/core.h>

namespace tilesim {
namespace {

using Kind = Finding::Kind;

constexpr unsigned kSupervisor = indexOf(ContextId::Supervisor);

Address wordOf(std::size_t address) {
  return static_cast<Address>(address / kWordBytes * kWordBytes);
}

std::uint8_t byteOf(const MemoryAccess& access, Address address) {
  const Address offset = address - access.address;
  return static_cast<std::uint8_t>(access.data[offset / 8] >> offset % 8 * 8);
}

Site siteOf(const IssueEvent& event, const Instruction& instruction) {
  return {event.tile, event.context, event.cycle, &instruction};
}

}  // namespace

void TileChecker::onIssue(const IssueEvent& event) {
  if (event.effects.fault) return;
  const bool isSupervisor = event.context == ContextId::Supervisor;
  if (isSupervisor && std::exchange(isSyncing_, false)) races_.synchronise();

  Task& task = tasks_[indexOf(event.context)];
  if (isSupervisor && event.bundle.address <= executable_.lastDispatchAddress) {
    followDispatch(event);
  } else {
    if (task.vertex == nullptr && !isSupervisor) begin(task, event);
    if (task.vertex != nullptr) checkBundle(task, event);
  }

  const Flow::Kind flow = event.effects.flow.kind;
  if (flow == Flow::Kind::Exit) task.vertex = nullptr;
  if (flow == Flow::Kind::SyncLocal) isSyncing_ = true;
  if (flow == Flow::Kind::SyncChip) endStep();
}

/// The dispatch loop leaves its own code only to call a supervisor vertex.
void TileChecker::followDispatch(const IssueEvent& event) {
  const auto [kind, target] = event.effects.flow;
  const bool calls = kind == Flow::Kind::Jump && target > executable_.lastDispatchAddress;
  Task& task = tasks_[kSupervisor];
  task.vertex = calls ? start(view_.reg(event.context, reg::m(0)), true) : nullptr;
  task.borrowedBytes.clear();
}

/// Null for a worker that a supervisor vertex has left running, since nothing says what is its own.
TileChecker::Started* TileChecker::start(Address state, bool isCalled) {
  if (const auto found = started_.find(state); found != started_.end()) return &found->second;
  const auto vertex = vertices_.find(state);
  if (vertex == vertices_.end()) return nullptr;
  return &started_.emplace(state, Started{{executable_, *vertex->second, isCalled}}).first->second;
}

void TileChecker::begin(Task& task, const IssueEvent& event) {
  Started* const called = tasks_[kSupervisor].vertex;
  task.vertex =
      called != nullptr ? called : start(view_.reg(event.context, reg::kVertexBase), false);
  task.loads.clear();
  task.borrowedBytes.clear();
  races_.launch(event.context);
}

void TileChecker::endStep() {
  for (const auto& [state, vertex] : started_) checkOutputs(vertex);
  for (Task& task : tasks_) task.vertex = nullptr;
  started_.clear();
  races_.endStep();
}

void TileChecker::checkBundle(Task& task, const IssueEvent& event) {
  if (!task.vertex->entry) task.vertex->entry = siteOf(event, event.bundle.first());
  checkLoads(task, event);
  for (const MemoryAccess& access : event.effects.memory) {
    for (Address offset = 0; access.isStore && offset < access.bytes; offset += kWordBytes) {
      checkStore(task, event, access.address + offset,
                 static_cast<std::uint32_t>(access.data[0] >> 8 * offset));
    }
  }
  // Any other state gives 128 zero bits with a chance of 2^-128.
  if (event.effects.draw == Draw{}) {
    ledger_.add(Kind::ZeroGenerator, siteOf(event, *event.bundle.aux), 0, [] {
      return "draws from a generator that is all zeros, and so stays; it needs a seed";
    });
  }
}

void TileChecker::checkLoads(Task& task, const IssueEvent& event) {
  const VertexMemory& memory = task.vertex->memory;
  FixedList<std::optional<LoadedWord>, 4> loads;
  for (const MemoryAccess& access : event.effects.memory) {
    if (access.isStore) continue;
    if (!memory.mayLoad(access.address, access.bytes)) {
      ledger_.add(Kind::StrayLoad, siteOf(event, *event.bundle.main), 0, [&] {
        return fmt::format("reads {}, outside the vertex's buffers and their {} bytes of padding",
                           memory.describe(access.address), kReadAheadBytes);
      });
    }
    const Address end = access.address + access.bytes;
    for (Address word = wordOf(access.address); word < end; word += kWordBytes) {
      // A store to any other word is a finding already, so only these can race.
      const ByteMask own = memory.writableBytes(word, event.context);
      loads.push(own == 0 ? std::nullopt
                          : std::optional<LoadedWord>({word, &event.bundle, event.cycle}));
      if (own == 0 || own == kWholeWord) continue;
      for (Address at = std::max(word, access.address); at < end && wordOf(at) == word; ++at) {
        task.borrowedBytes[at] = byteOf(access, at);
      }
    }
  }

  if (event.context == ContextId::Supervisor) {  // It has no pipelined loops.
    for (const std::optional<LoadedWord>& load : loads) {
      if (load) checkUse(task, event.context, *load);
    }
    return;
  }
  for (const LoadedWord& load :
       task.loads.follow(event.bundle, event.effects, {loads.begin(), loads.end()},
                         memory.privateScratchOf(event.context))) {
    checkUse(task, event.context, load);
  }
}

void TileChecker::checkUse(const Task& task, ContextId context, const LoadedWord& load) {
  if (const auto write = races_.racingWrite(load.word, context)) {
    reportRace(Kind::ReadRace, task, {tile_, context, load.cycle, &*load.bundle->main}, "reads",
               load.word, *write, "writes");
  }
  races_.addRead(load.word, context, load.bundle->address);
}

void TileChecker::checkStore(const Task& task, const IssueEvent& event, Address word,
                             std::uint32_t value) {
  const VertexMemory& memory = task.vertex->memory;
  const Site site = siteOf(event, *event.bundle.main);
  const ByteMask own = memory.writableBytes(word, event.context);

  // No store is smaller than a word, so bytes beside a buffer may be loaded and put back.
  for (unsigned i = 0; own != kWholeWord && i < kWordBytes; ++i) {
    if ((own >> i & 1) != 0) continue;
    const auto borrowed = task.borrowedBytes.find(word + i);
    if (borrowed != task.borrowedBytes.end() && borrowed->second == (value >> 8 * i & 0xFF))
      continue;
    ledger_.add(Kind::StrayStore, site, 0, [&] {
      return fmt::format("writes {}{}", memory.describe(word + i),
                         own == 0 ? "" : ", without keeping that part of the word as it was");
    });
    break;
  }
  if (own == 0) return;

  if (const auto write = races_.racingWrite(word, event.context)) {
    reportRace(Kind::WriteRace, task, site, "writes", word, *write, "also writes");
  } else if (const auto read = races_.racingRead(word, event.context)) {
    reportRace(Kind::ReadRace, task, site, "writes", word, *read, "reads");
  }
  races_.addWrite(word, event.context, event.bundle.address);
}

void TileChecker::reportRace(Kind kind, const Task& task, const Site& site, std::string_view does,
                             Address word, Races::Touch other, std::string_view otherDoes) {
  const Program& code = *executable_.code;
  const Instruction& instruction =
      *std::ranges::lower_bound(code.bundles, Address{other.pc}, {}, &Bundle::address)->main;
  ledger_.addRace(kind, site, instruction, [&] {
    return fmt::format("{} the word at {}, which {} {} at {}", does,
                       task.vertex->memory.describe(word), describe(other.context), otherDoes,
                       code.describe(instruction.location));
  });
}

void TileChecker::checkOutputs(const Started& vertex) {
  if (!vertex.entry) return;
  for (const VertexMemory::Operand& output : vertex.memory.operands()) {
    if (output.access != Access::Output) continue;
    std::size_t first = 0;
    std::size_t count = 0;
    for (std::size_t at = output.range.begin; at < output.range.end; at += output.elementBytes) {
      if (races_.wasWrittenInStep(wordOf(at)) &&
          races_.wasWrittenInStep(wordOf(at + output.elementBytes - 1))) {
        continue;
      }
      if (count++ == 0) first = output.elementAt(at);
    }
    if (count == 0) continue;
    const std::size_t variety = std::hash<std::string_view>()(output.name);
    ledger_.add(Kind::UnwrittenOutput, *vertex.entry, variety, [&] {
      return fmt::format(
          "{} starts here, and leaves {} of the {} elements of '{}' unwritten, from "
          "element {}",
          vertex.memory.codelet(), count, output.elementAt(output.range.end), output.name, first);
    });
  }
}

}  // namespace tilesim
