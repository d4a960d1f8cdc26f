#include "verify/tile_checker.hpp"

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

}  // namespace

CheckedProgram::CheckedProgram(const Executable& compiled)
    : executable(compiled),
      flows_((compiled.code->bundles.back().end() - kMemoryBase) / kInstructionBytes) {}

const DataFlow& CheckedProgram::addFlow(const Bundle& bundle,
                                        std::atomic<const DataFlow*>& entry) const {
  const std::scoped_lock lock(mutex_);
  if (entry == nullptr) entry = &known_.emplace_back(bundle);
  return *entry;
}

LaneMask TileChecker::alike(const GroupIssue& issue) const {
  LaneMask lanes = lanes_ & issue.lanes;
  for (const GroupAccess& access : issue.accesses) lanes = access.alike(lanes);
  if (writesFpClear(issue.bundle)) {
    const bool clears = clearsAccumulators(issue, lowestLane(lanes));
    forEachLane(lanes, [&](unsigned lane) {
      if (clearsAccumulators(issue, lane) != clears) lanes &= ~laneBit(lane);
    });
  }
  const std::optional<Register> holder = startingVertex(issue);
  if (!holder) return lanes;

  const auto stateIn = [&](unsigned lane) {
    return group_->tiles[lane].reg(issue.context, *holder);
  };
  const Address state = stateIn(lowestLane(lanes));
  const Footprints::Vertex* first = vertexAt(lowestLane(lanes), state);
  forEachLane(lanes, [&](unsigned lane) {
    const Footprints::Vertex* own = vertexAt(lane, state);
    const bool isAlike = own == nullptr || first == nullptr
                             ? own == first
                             : haveOneLayout(executable(), *own, *first);
    if (stateIn(lane) != state || !isAlike) lanes &= ~laneBit(lane);
  });
  return lanes;
}

void TileChecker::onIssue(const GroupIssue& issue) {
  const bool isSupervisor = issue.context == ContextId::Supervisor;
  if (isSupervisor && std::exchange(isSyncing_, false)) races_.synchronise();

  Task& task = tasks_[indexOf(issue.context)];
  if (isDispatch(issue)) {
    begin(task, issue);
  } else {
    if (task.memory == nullptr && !isSupervisor) begin(task, issue);
    if (task.memory != nullptr) checkBundle(task, issue);
  }

  if (issue.flow.kind == Flow::Kind::Exit) {
    task.memory = nullptr;
    noteExit(issue);
  }
  if (issue.flow.kind == Flow::Kind::SyncLocal) isSyncing_ = true;
  if (issue.flow.kind == Flow::Kind::SyncChip) endStep(issue);
}

bool TileChecker::isDispatch(const GroupIssue& issue) const {
  return issue.context == ContextId::Supervisor &&
         issue.bundle.address <= executable().lastDispatchAddress;
}

/// The dispatch loop leaves its own code only to call a supervisor vertex, whose workers are its
/// own.
std::optional<Register> TileChecker::startingVertex(const GroupIssue& issue) const {
  if (issue.context == ContextId::Supervisor) {
    const bool calls = isDispatch(issue) && issue.flow.kind == Flow::Kind::Jump &&
                       issue.flow.target > executable().lastDispatchAddress;
    return calls ? std::optional(reg::m(0)) : std::nullopt;
  }
  const bool starts =
      tasks_[indexOf(issue.context)].memory == nullptr && tasks_[kSupervisor].memory == nullptr;
  return starts ? std::optional(reg::kVertexBase) : std::nullopt;
}

const Footprints::Vertex* TileChecker::vertexAt(unsigned lane, Address state) const {
  const auto found = group_->vertices[lane].find(state);
  return found == group_->vertices[lane].end() ? nullptr : found->second;
}

/// A worker that a supervisor vertex has left running gets no memory, since nothing says what is
/// its own.
void TileChecker::begin(Task& task, const GroupIssue& issue) {
  const bool isSupervisor = issue.context == ContextId::Supervisor;
  const Task& caller = tasks_[kSupervisor];
  if (const std::optional<Register> holder = startingVertex(issue)) {
    task.vertex = group_->tiles[lowestLane(lanes_)].reg(issue.context, *holder);
    const Footprints::Vertex* vertex = vertexAt(lowestLane(lanes_), task.vertex);
    if (vertex != nullptr && !started_.contains(task.vertex)) {
      started_[task.vertex].memory =
          std::make_shared<VertexMemory>(executable(), *vertex, isSupervisor);
    }
    task.memory = vertex == nullptr ? nullptr : started_[task.vertex].memory.get();
    unset_.startVertex(issue.context);
  } else {
    task.vertex = caller.vertex;
    task.memory = isSupervisor ? nullptr : caller.memory;
  }
  task.hasIssued = false;
  task.loads.clear();
  task.borrowedBytes.clear();
  if (!isSupervisor) races_.launch(issue.context);
}

void TileChecker::checkBundle(Task& task, const GroupIssue& issue) {
  if (!std::exchange(task.hasIssued, true)) {
    std::optional<GroupSite>& entry = started_[task.vertex].entry;
    if (!entry) entry = siteOf(issue, issue.bundle.first());
  }
  const DataFlow& flow = program_->flowOf(issue.bundle);
  const bool readsAhead = checkLoads(task, issue, flow);
  checkUnset(task, issue, flow, readsAhead);
  for (const GroupAccess& access : issue.accesses) {
    for (Address offset = 0; access.isStore && offset < access.bytes; offset += kWordBytes) {
      checkStore(task, issue, addressOf(access) + offset);
    }
  }
  if (const LaneMask unseeded = issue.zeroDraws & lanes_) {
    GroupSite site = siteOf(issue, *issue.bundle.aux);
    site.lanes = unseeded;
    group_->ledger.add(Kind::ZeroGenerator, site, 0, [] {
      return "draws from a generator that is all zeros, and so stays; it needs a seed";
    });
  }
}

Row<std::byte> TileChecker::bytesAt(Address address) const {
  Row<std::byte> bytes{};
  forEachLane(lanes_, [&](unsigned lane) { group_->tiles[lane].read(address, {&bytes[lane], 1}); });
  return bytes;
}

bool TileChecker::checkLoads(Task& task, const GroupIssue& issue, const DataFlow& flow) {
  const VertexMemory& memory = *task.memory;
  FixedList<std::optional<LoadedWord>, 4> loads;
  bool readsAhead = false;
  for (const GroupAccess& access : issue.accesses) {
    if (access.isStore) continue;
    const Address address = addressOf(access);
    const bool isOwn = memory.owns(address, access.bytes);
    readsAhead |= !isOwn;
    if (!isOwn && !memory.mayLoad(address, access.bytes)) {
      group_->ledger.add(Kind::StrayLoad, siteOf(issue, *issue.bundle.main), 0, [&] {
        return fmt::format("reads {}, outside the vertex's buffers and their {} bytes of padding",
                           memory.describe(address), kReadAheadBytes);
      });
    }
    const Address end = address + access.bytes;
    for (Address word = wordOf(address); word < end; word += kWordBytes) {
      // A store to any other word is a finding already, so only these can race.
      const ByteMask own = memory.writableBytes(word, issue.context);
      loads.push(own == 0 ? std::nullopt
                          : std::optional<LoadedWord>({word, &issue.bundle, cycleOf(issue)}));
      if (own == 0 || own == kWholeWord) continue;
      for (Address at = std::max(word, address); at < end && wordOf(at) == word; ++at) {
        task.borrowedBytes[at] = bytesAt(at);
      }
    }
  }

  if (issue.context == ContextId::Supervisor) {  // It has no pipelined loops.
    for (const std::optional<LoadedWord>& load : loads) {
      if (load) checkUse(task, issue, *load);
    }
    return readsAhead;
  }
  std::optional<Address> toScratch;
  if (!issue.accesses.empty() && issue.accesses.back().isStore) {
    const Address address = addressOf(issue.accesses.back());
    if (memory.isPrivateScratch(address, issue.context)) toScratch = address;
  }
  for (const LoadedWord& load : task.loads.follow(flow, {loads.begin(), loads.end()}, toScratch)) {
    checkUse(task, issue, load);
  }
  return readsAhead;
}

void TileChecker::checkUse(const Task& task, const GroupIssue& issue, const LoadedWord& load) {
  if (const auto write = races_.racingWrite(load.word, issue.context)) {
    GroupSite site = siteOf(issue, *load.bundle->main);
    site.cycle = load.cycle;
    reportRace(Kind::ReadRace, task, site, "reads", load.word, *write, "writes");
  }
  races_.addRead(load.word, issue.context, load.bundle->address);
}

void TileChecker::checkStore(const Task& task, const GroupIssue& issue, Address word) {
  const ByteMask own = task.memory->writableBytes(word, issue.context);
  if (own != kWholeWord) checkBorrowedBytes(task, issue, word, own);
  if (own == 0) return;

  const auto site = [&] { return siteOf(issue, *issue.bundle.main); };
  if (const auto write = races_.racingWrite(word, issue.context)) {
    reportRace(Kind::WriteRace, task, site(), "writes", word, *write, "also writes");
  } else if (const auto read = races_.racingRead(word, issue.context)) {
    reportRace(Kind::ReadRace, task, site(), "writes", word, *read, "reads");
  }
  races_.addWrite(word, issue.context, issue.bundle.address);
}

/// No store is smaller than a word, so bytes beside a buffer may be loaded and put back.
void TileChecker::checkBorrowedBytes(const Task& task, const GroupIssue& issue, Address word,
                                     ByteMask own) {
  GroupSite site = siteOf(issue, *issue.bundle.main);
  LaneMask blameless = lanes_;
  for (unsigned i = 0; i < kWordBytes && blameless != 0; ++i) {
    if ((own >> i & 1) != 0) continue;
    site.lanes = blameless;
    if (const auto loaded = task.borrowedBytes.find(word + i); loaded != task.borrowedBytes.end()) {
      const Row<std::byte> stored = bytesAt(word + i);
      site.lanes = lanesWhere(blameless,
                              [&](unsigned lane) { return stored[lane] != loaded->second[lane]; });
    }
    if (site.lanes == 0) continue;
    blameless &= ~site.lanes;
    group_->ledger.add(Kind::StrayStore, site, 0, [&] {
      return fmt::format("writes {}{}", task.memory->describe(word + i),
                         own == 0 ? "" : ", without keeping that part of the word as it was");
    });
  }
}

void TileChecker::reportRace(Kind kind, const Task& task, const GroupSite& site,
                             std::string_view does, Address word, Races::Touch other,
                             std::string_view otherDoes) {
  const Program& code = *executable().code;
  const Instruction& instruction =
      *std::ranges::lower_bound(code.bundles, Address{other.pc}, {}, &Bundle::address)->main;
  group_->ledger.addRace(kind, site, instruction, [&] {
    return fmt::format("{} the word at {}, which {} {} at {}", does, task.memory->describe(word),
                       describe(other.context), otherDoes, code.describe(instruction.location));
  });
}

void TileChecker::checkUnset(const Task& task, const GroupIssue& issue, const DataFlow& flow,
                             bool readsAhead) {
  const auto isInScratch = [&](const GroupAccess& access) {
    return task.memory->isScratch(addressOf(access), issue.context);
  };
  if (readsAhead || std::ranges::any_of(issue.accesses, isInScratch) ||
      !unset_.tryToPass(issue.context, flow))
    followUnset(task, issue, flow);
  if (writesFpClear(issue.bundle) && clearsAccumulators(issue, lowestLane(lanes_)))
    unset_.setAccumulators(issue.context);
}

void TileChecker::followUnset(const Task& task, const GroupIssue& issue, const DataFlow& flow) {
  FixedList<MemoryAccess, 3> list;
  for (const GroupAccess& access : issue.accesses) {
    list.push({addressOf(access), access.bytes, access.isStore});
  }
  const std::span accesses(list.begin(), list.end());
  const UnsetValues::Step step{issue.bundle,   flow,         issue.context,
                               cycleOf(issue), *task.memory, accesses};
  for (const Unset& value : unset_.follow(step)) {
    reportUnset(issue, value, *task.memory, issue.bundle.first(), std::nullopt);
  }
}

/// If the other half of the bundle has since overwritten the operand, it is taken to have.
bool TileChecker::clearsAccumulators(const GroupIssue& issue, unsigned lane) const {
  const auto operand = static_cast<Register>(issue.bundle.aux->operands[1].value);
  return program_->flowOf(issue.bundle).writes[operand] ||
         (group_->tiles[lane].reg(issue.context, operand) & kFpZeroAccumulators) != 0;
}

void TileChecker::reportUnset(const GroupIssue& issue, const Unset& value,
                              const VertexMemory& memory, const Instruction& user,
                              std::optional<Address> storedAt) {
  const bool isPadding = value.isFromMemory() && !memory.owns(value.source, 1);
  const auto explain = [&] {
    const std::string source = value.isFromMemory()
                                   ? memory.describe(value.source)
                                   : reg::nameOf(static_cast<Register>(value.source));
    return fmt::format("reads {}, which {}, and it {} at {}", source,
                       isPadding ? "is outside the vertex's buffers" : "the vertex never set",
                       storedAt ? "ends up in " + memory.describe(*storedAt) + ", stored"
                                : "decides an address, a branch or a CSR",
                       executable().code->describe(user.location));
  };
  // The accumulators are one finding, and so are the words of memory.
  const std::uint64_t variety = std::min<std::uint32_t>(value.source, reg::accumulator(0));
  group_->ledger.add(isPadding ? Kind::StrayLoad : Kind::UnsetValue,
                     {issue.firstTile, lanes_, value.context, value.cycle, value.reader}, variety,
                     explain, &user);
}

LaneMask TileChecker::failedLanes() const {
  LaneMask failed = 0;
  forEachLane(lanes_, [&](unsigned lane) {
    if (group_->tiles[lane].reg(TileRegister::ExitFailed) != 0) failed |= laneBit(lane);
  });
  return failed;
}

/// A tile has one status for all its workers, so only the first to fail can be told.
void TileChecker::noteExit(const GroupIssue& issue) {
  GroupSite site = siteOf(issue, *issue.bundle.main);
  site.lanes = failedLanes();
  for (const GroupSite& earlier : failedExits_) site.lanes &= ~earlier.lanes;
  if (site.lanes != 0) failedExits_.push_back(site);
}

void TileChecker::endStep(const GroupIssue& issue) {
  for (const auto& [state, vertex] : started_) checkOutputs(vertex);
  for (const auto& [word, stored] : unset_.inBuffers()) {
    const Address first = word + std::countr_zero(stored.value.bits) / 8;
    if (!stored.memory->isInBuffer(first)) continue;
    reportUnset(issue, stored.value, *stored.memory, *stored.store, first);
  }
  for (GroupSite site : failedExits_) {
    site.lanes &= failedLanes();
    if (site.lanes == 0) continue;
    group_->ledger.add(Kind::FailedExit, site, 0, [] {
      return "exits with failure, as a compute() that returns false does; `exitz $mzero` succeeds";
    });
  }
  if (isDispatch(issue)) return;
  group_->ledger.add(Kind::EarlySync, siteOf(issue, *issue.bundle.main), 0, [] {
    return fmt::format(
        "waits for the whole chip, which ends the step, so the rest of the vertex never runs; "
        "`sync {}` waits for the workers",
        kSyncLocal);
  });
}

void TileChecker::checkOutputs(const Started& vertex) {
  if (!vertex.entry) return;
  GroupSite site = *vertex.entry;
  site.lanes = lanes_;
  for (const VertexMemory::Operand& output : vertex.memory->operands()) {
    if (output.access != Access::Output) continue;
    std::size_t first = 0;
    std::size_t count = 0;
    for (std::size_t at = output.range.begin; at < output.range.end; at += output.elementBytes) {
      if (races_.wasWritten(wordOf(at)) &&
          races_.wasWritten(wordOf(at + output.elementBytes - 1))) {
        continue;
      }
      if (count++ == 0) first = output.elementAt(at);
    }
    if (count == 0) continue;
    const std::size_t variety = std::hash<std::string_view>()(output.name);
    group_->ledger.add(Kind::UnwrittenOutput, site, variety, [&] {
      return fmt::format(
          "{} starts here, and leaves {} of the {} elements of '{}' unwritten, from "
          "element {}",
          vertex.memory->codelet(), count, output.elementAt(output.range.end), output.name, first);
    });
  }
}

}  // namespace tilesim
