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

CheckedProgram::CheckedProgram(const Executable& compiled) : executable(compiled) {
  for (const Bundle& bundle : compiled.code->bundles) {
    flows.resize((bundle.address - kMemoryBase) / kInstructionBytes);
    flows.emplace_back(bundle);
  }
}

LaneMask TileChecker::alike(const GroupIssue& issue) const {
  LaneMask lanes = lanes_ & issue.lanes;
  for (const GroupAccess& access : issue.accesses) lanes = access.alike(lanes);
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

  if (issue.flow.kind == Flow::Kind::Exit) task.memory = nullptr;
  if (issue.flow.kind == Flow::Kind::SyncLocal) isSyncing_ = true;
  if (issue.flow.kind == Flow::Kind::SyncChip) {
    for (const auto& [state, vertex] : started_) checkOutputs(vertex);
  }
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
  checkLoads(task, issue);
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

void TileChecker::checkLoads(Task& task, const GroupIssue& issue) {
  const VertexMemory& memory = *task.memory;
  FixedList<std::optional<LoadedWord>, 4> loads;
  for (const GroupAccess& access : issue.accesses) {
    if (access.isStore) continue;
    const Address address = addressOf(access);
    if (!memory.mayLoad(address, access.bytes)) {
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
    return;
  }
  std::optional<Address> toScratch;
  if (issue.accesses.size() == 1 && issue.accesses.front().isStore) {
    const Address address = addressOf(issue.accesses.front());
    if (memory.isPrivateScratch(address, issue.context)) toScratch = address;
  }
  for (const LoadedWord& load : task.loads.follow(issue, program_->flowOf(issue.bundle),
                                                  {loads.begin(), loads.end()}, toScratch)) {
    checkUse(task, issue, load);
  }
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
