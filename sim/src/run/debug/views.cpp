#include "run/debug/views.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "tilesim/isa/rounding.hpp"

namespace tilesim::debug {
namespace {

constexpr std::size_t kLanesShown = 64;
constexpr std::string_view kCheckCutShort =
    "The checker was interrupted, so it may have missed something.";

template <typename... Arguments>
std::string line(fmt::format_string<Arguments...> format, Arguments&&... arguments) {
  return harmless(fmt::format(format, std::forward<Arguments>(arguments)...)) + '\n';
}

std::string nameOfContext(ContextId context) {
  return context == ContextId::Supervisor ? "supervisor"
                                          : fmt::format("worker {}", indexOf(context));
}

/// "update.S:12"
std::string describePc(const Symbols& symbols, Address pc) {
  const Bundle* bundle = symbols.bundleAt(pc);
  return bundle != nullptr ? symbols.program().describe(linesOf(*bundle).first)
                           : fmt::format("pc {:#x}", pc);
}

std::string withName(const Symbols& symbols, TileAddress place) {
  const std::string name = symbols.nameOf(place);
  return fmt::format("{:#x}{}", place.address, name.empty() ? "" : " <" + name + '>');
}

std::string showBundle(const Symbols& symbols, Address pc) {
  const Bundle* bundle = symbols.bundleAt(pc);
  if (bundle == nullptr) return "";
  const auto [first, last] = linesOf(*bundle);
  const std::string text = showSource(symbols, first, last.line - first.line + 1, {});
  return symbols.source().spellsOut(*bundle) ? text
                                             : text + line("{:6} = {}", "", disassemble(*bundle));
}

std::string describeSome(LaneType type, std::span<const std::byte> bytes, std::size_t count,
                         bool isList) {
  const std::size_t shown = bytes.size() / type.bytes;
  std::string text = describeLanes(type, bytes, isList);
  if (shown < count) text.insert(text.size() - 1, fmt::format(", ... {} more", count - shown));
  return text;
}

std::string showHit(const Hit& hit) {
  const Breakpoint& breakpoint = *hit.breakpoint;
  std::string text = line("{} {}", breakpoint.isTemporary ? "Temporary breakpoint" : "Breakpoint",
                          breakpoint.number);
  if (const std::optional<Value>& watched = breakpoint.watched) {
    const LaneType type = watched->type;
    const std::size_t count = hit.after.size() / type.bytes;
    std::string name = breakpoint.name;
    std::size_t first = hit.firstLane;
    // A slice of a buffer keeps the buffer's own indices.
    const auto* buffer = std::get_if<const NamedBuffer*>(&watched->storage);
    const bool isOfBuffer = buffer != nullptr && type == LaneType::of((*buffer)->type);
    if (isOfBuffer) {
      name = (*buffer)->name;
      first += watched->offset / type.bytes;
    }
    if (isOfBuffer || count < watched->count) {
      name +=
          count == 1 ? fmt::format("[{}]", first) : fmt::format("[{}:{}]", first, first + count);
    }
    const auto describe = [&](std::span<const std::byte> bytes) {
      return describeSome(type, bytes.first(std::min(count, kLanesShown) * type.bytes), count,
                          count > 1);
    };
    text = line("Watchpoint {}: {}", breakpoint.number, name);
    if (hit.before == hit.after) {
      text += line("{} value = {}", hit.isLoad ? "Loaded" : "Unchanged", describe(hit.after));
    } else {
      text += line("Old value = {}", describe(hit.before)) +
              line("New value = {}", describe(hit.after));
    }
  }
  if (hit.conditionError) text += line("Its condition cannot be tested: {}", *hit.conditionError);
  return text;
}

std::string showEnding(const Debugger& debugger, const ChipRun::Ending& ending) {
  if (ending.failure) return line("The job has failed: {}", *ending.failure);
  std::string text = line("The job has ended, after {} cycles.", debugger.moment().cycle);
  if (const std::span<const Finding> findings = debugger.findings(); findings.size() == 1) {
    text += line("The checker has 1 finding: {}", findings[0].message);
  } else if (!findings.empty()) {
    text += line("The checker has {} findings, which 'info findings' lists.", findings.size());
  }
  if (debugger.wasCheckCutShort()) text += line(kCheckCutShort);
  if (!ending.mismatch) {
    const std::optional<Authority> authority = debugger.job().authority();
    return authority ? text + line("There is no mismatch ({}).", nameOf(*authority)) : text;
  }
  text += line("Mismatch: {}", ending.mismatch->text);
  if (const std::size_t replica = ending.mismatch->replica; replica != debugger.replica()) {
    return text + line("To look into it, debug with --replica {}.", replica);
  }
  if (const std::optional<TileAddress> place = ending.mismatch->place) {
    const std::string name = debugger.symbols().nameOf(*place);
    text += line("To find what wrote it: watch {}, and then reverse-continue.",
                 name.empty() ? fmt::format("(*{:#x}).u8[0]", place->address) : name);
  }
  return text;
}

/// An untyped register in the two ways that it is most likely meant.
std::pair<std::string, std::string> asFloats(const Value& value, const Frame& frame) {
  const auto describe = [&](Type type) {
    const Value lanes = value.as(LaneType::of(type), frame);
    return describeLanes(lanes.type, lanes.read(frame), lanes.isList);
  };
  return {"f16 " + describe(Type::Half), "f32 " + describe(Type::Float)};
}

bool isAuxiliary(const NamedRegister& each) {
  return each.kind == NamedRegister::Kind::Own && each.index >= reg::a(0) &&
         each.index <= reg::kAZero;
}

std::string describeFlags(std::uint64_t bits) {
  Names flags;
  if ((bits & kInvalid) != 0) flags.emplace_back("INV");
  if ((bits & kDivideByZero) != 0) flags.emplace_back("DIV0");
  if ((bits & kOverflow) != 0) flags.emplace_back("OFLO");
  return listOf(flags, "and");
}

std::string describeFloatMode(std::uint64_t bits) {
  Names modes = {(bits & kFpStochasticRounding) != 0 ? "stochastic rounding"
                                                     : "rounding to nearest"};
  if ((bits & kFpNanOnOverflow) != 0) modes.emplace_back("NaN on overflow");
  if ((bits & kFpFlagBits) != 0) modes.push_back("traps on " + describeFlags(bits));
  return listOf(modes, "and");
}

std::string describeActivity(Stepper& tile, ContextId context) {
  if (!tile.isActive(context)) return "idle";
  const Control& control = tile.core().control();
  if (!tile.isRunning()) return "halted";
  if (context == ContextId::Supervisor && control.supervisorIsSuspended()) return "waiting";
  return control.isRepeating(context) ? "repeating" : "running";
}

}  // namespace

std::string showPlace(Debugger& debugger) {
  const Superstep* step = debugger.superstep();
  const Stepper& tile = debugger.replay(debugger.tile()).stepper();
  const ContextId context = debugger.context();
  const std::string where = fmt::format("tile {}, {}, cycle {}", indexOf(debugger.tile()),
                                        nameOfContext(context), debugger.moment().cycle);
  if (step == nullptr)
    return line("{}, {} the job", where, debugger.hasEnded() ? "after" : "before");
  if (!tile.isActive(context)) return line("{}, idle", where);
  const Symbols& symbols = debugger.symbols();
  return line("{}, {}, in step '{}'", where, describePc(symbols, tile.pc(context)),
              step->computeName) +
         showBundle(symbols, tile.pc(context));
}

std::string showReason(const Debugger& debugger, const Stop& stop) {
  const Symbols& symbols = debugger.symbols();
  if (const std::optional<Event>& store = stop.idleStore) {
    return line(
               "Nothing earlier was found to stop at, but {} was stored with the value that it "
               "had,",
               store->hits[0].breakpoint->name) +
           line("by tile {}, {}, cycle {}, {}. awatch stops for that too.",
                indexOf(store->position.tile), nameOfContext(store->context),
                store->position.moment.cycle, describePc(symbols, store->pc));
  }
  if (!stop.event && stop.isBack) return line("Nothing earlier was found to stop at.");
  if (!stop.event) return showEnding(debugger, stop.ending.value());
  const Event& event = *stop.event;
  std::string text;
  for (const Hit& hit : event.hits) text += showHit(hit);
  if (event.delivery) {
    text += line("{} by {}", stop.isBack ? "About to be written" : "Written", *event.delivery);
  } else if (!event.hits.empty() && event.position.part == Position::Part::Write && !stop.isBack) {
    text += line("{} in cycle {}, at {}: {}", event.hits[0].isLoad ? "Loaded" : "Written",
                 event.position.moment.cycle, describePc(symbols, event.pc),
                 symbols.source().textOf(*symbols.bundleAt(event.pc)));
  }
  for (const Finding* finding : event.findings) text += line("Finding: {}", finding->message);
  if (event.isExit) text += line("Worker {} has exited.", indexOf(event.context));
  if (stop.ending) return line("Fault: {}", stop.ending->failure.value());
  if (!event.fault) return text;
  const Fault fault = event.fault->fault;
  if (event.isAtOwnTrap()) return line("Trap {}", fault.detail);
  return line("Fault: {}: {}", exceptionType(fault), describe(fault));
}

std::string showCalls(Debugger& debugger) {
  Replay& replay = debugger.replay(debugger.tile());
  const ContextId context = debugger.context();
  if (!replay.stepper().isActive(context)) throw Error("this context is idle");
  const Symbols& symbols = debugger.symbols();
  const CallStack& calls = replay.calls(context);
  Table table("lll");
  for (std::size_t depth = 0; depth <= calls.size(); ++depth) {
    Address pc = replay.stepper().pc(context);
    if (depth > 0) {
      pc = std::ranges::lower_bound(symbols.program().bundles, calls[calls.size() - depth], {},
                                    &Bundle::end)
               ->address;
    }
    table.add({fmt::format("#{}", depth), withName(symbols, {debugger.tile(), pc}),
               describePc(symbols, pc)});
  }
  return table.text();
}

std::string showSource(const Symbols& symbols, SourceLocation first, std::uint32_t count,
                       std::optional<SourceLocation> current) {
  std::string text;
  for (SourceLocation at = first; at.line - first.line < count && symbols.source().line(at);
       ++at.line) {
    const bool isCurrent = current && current->file == at.file && current->line == at.line;
    const std::string row =
        fmt::format("{:5}{} {}", at.line, isCurrent ? '>' : ' ', *symbols.source().line(at));
    text += line("{}", row.substr(0, row.find_last_not_of(' ') + 1));
  }
  return text;
}

std::string showCode(const Symbols& symbols, Address& address, std::size_t bundles,
                     Address current) {
  if (symbols.bundleAt(address) == nullptr || address % kInstructionBytes != 0) {
    throw Error(fmt::format("no bundle starts at {:#x}", address));
  }
  Table table("llll");
  for (const Bundle* bundle = nullptr;
       bundles-- > 0 && (bundle = symbols.bundleAt(address)) != nullptr; address = bundle->end()) {
    table.add({address == current ? ">" : " ", withName(symbols, {{}, address}),
               describePc(symbols, address), disassemble(*bundle)});
  }
  return table.text();
}

std::string showValue(Debugger& debugger, std::string_view name, const Value& value,
                      std::string_view format) {
  const Frame frame = debugger.frame();
  const Format chosen(format);
  if (chosen.letter == 'i') throw Error("only x shows instructions");
  const Value all = value.as(chosen.applyTo(value.type), frame);
  const Value shown = all.lanes(
      0, std::min(all.count, chosen.count.value_or(all.isInMemory() ? kLanesShown : all.count)));
  std::string text = fmt::format("{} = {}", name,
                                 describeSome(all.type, shown.read(frame), all.count, all.isList));
  if (all.type.kind == LaneType::Kind::F143) text += " (e4m3fnuz)";
  if (all.type.kind == LaneType::Kind::F152) text += " (e5m2fnuz)";
  if (!format.empty()) return line("{}", text);

  if (value.type.kind == LaneType::Kind::Word && value.count == 1) {
    const auto word = static_cast<Address>(value.bits(frame));
    if (word > 9) text += fmt::format(" ({})", withName(debugger.symbols(), {frame.tile, word}));
  }
  const auto* registers = std::get_if<Value::Registers>(&value.storage);
  if (registers == nullptr || !isAuxiliary(registers->front()) || value.type != LaneType())
    return line("{}", text);
  const auto [halves, floats] = asFloats(value, frame);
  return line("{}", text) + line("  {}", halves) + line("  {}", floats);
}

std::string showMemory(Debugger& debugger, const Value& value) {
  const Frame frame = debugger.frame();
  const std::size_t perRow = value.type.bytes < 4 ? 8 : 16 / value.type.bytes;
  const std::vector<std::byte> bytes = value.read(frame);
  Table table('l' + std::string(perRow, 'r'));
  for (std::size_t first = 0; first < value.count; first += perRow) {
    const TileAddress place = addressOf(value.lane(first), frame);
    std::vector<std::string> row = {withName(debugger.symbols(), place) + ':'};
    if (place.tile != frame.tile) row[0].insert(0, fmt::format("tile {}, ", indexOf(place.tile)));
    for (std::size_t i = first; i < std::min(value.count, first + perRow); ++i) {
      row.push_back(describeLanes(
          value.type, std::span(bytes).subspan(i * value.type.bytes, value.type.bytes), false));
    }
    table.add(std::move(row));
  }
  return table.text();
}

std::string showRegisters(Debugger& debugger, Address pc, bool showsAll) {
  const Frame frame = debugger.frame();
  const Aliases aliases = debugger.symbols().aliasesAt(pc);
  const Names usualCsrs = {"$PC", "$FP_STS", "$FP_CTL", "$REPEAT_COUNT", "$FP_ICTL"};
  Table table("lllll");
  for (const NamedRegister& each : debugger.symbols().registers(kindOf(frame.context))) {
    const bool isOwn = each.kind == NamedRegister::Kind::Own;
    const bool isUsual =
        isOwn ? each.index <= reg::kVertexBase || (isAuxiliary(each) && each.index < reg::a(8))
              : std::ranges::count(usualCsrs, each.name) > 0;
    if (!isUsual && (!showsAll || each.kind == NamedRegister::Kind::Shared)) continue;
    std::string names;
    for (const auto& [name, operand] : aliases) {
      if (!isOwn || each.index - operand.value >= operand.registers) continue;
      names += fmt::format("{}${}", names.empty() ? "" : " ", name);
      if (operand.registers > 1) names += fmt::format("[{}]", each.index - operand.value);
    }
    const Value value{Value::Registers(&each, 1)};
    const std::uint64_t bits = value.bits(frame);
    std::vector<std::string> row = {each.name, names, value.type.text(bits)};
    if (isAuxiliary(each)) {
      const auto [halves, floats] = asFloats(value, frame);
      row.insert(row.end(), {halves, floats});
    } else if (isOwn && each.index >= reg::accumulator(0)) {
      row.push_back(asFloats(value, frame).second);
    } else if (each.name == "$FP_STS") {
      row.push_back(describeFlags(bits));
    } else if (each.name == "$FP_CTL" || each.name == "$FP_ICTL") {
      row.push_back(describeFloatMode(bits));
    } else if (isOwn || each.name == "$PC") {
      const std::string name = debugger.symbols().nameOf({frame.tile, static_cast<Address>(bits)});
      row.push_back(name.empty() ? LaneType::of(Type::Int32).text(bits) : '<' + name + '>');
    } else {
      row.push_back(std::to_string(bits));
    }
    table.add(std::move(row));
  }
  return table.text();
}

std::string showWorkers(Debugger& debugger) {
  Stepper& tile = debugger.replay(debugger.tile()).stepper();
  const Symbols& symbols = debugger.symbols();
  Table table("lllll");
  for (unsigned i = 0; i <= tile.target().workers; ++i) {
    const ContextId context = i < tile.target().workers ? workerId(i) : ContextId::Supervisor;
    std::vector<std::string> row = {context == debugger.context() ? "*" : " ",
                                    nameOfContext(context), describeActivity(tile, context)};
    if (const Bundle* bundle = symbols.bundleAt(tile.pc(context)); tile.isActive(context)) {
      row.push_back(describePc(symbols, tile.pc(context)));
      if (bundle != nullptr) row.push_back(symbols.source().textOf(*bundle));
    }
    table.add(std::move(row));
  }
  return table.text();
}

/// Neighbours that are alike share a row.
std::string showTiles(Debugger& debugger) {
  const unsigned tiles = debugger.job().settings.target.tiles;
  Names states(tiles, "not computing in this step");
  if (const Superstep* step = debugger.superstep()) {
    for (const TileAddress& launch : step->launches) {
      const Stepper& tile = debugger.replay(launch.tile).stepper();
      states[indexOf(launch.tile)] =
          tile.isRunning() ? "running" : (tile.fault() ? "halted" : "finished");
    }
  }
  Table table("ll");
  for (unsigned first = 0, end = 1; first < tiles; first = end++) {
    while (end < tiles && states[end] == states[first]) ++end;
    table.add({end == first + 1 ? fmt::format("tile {}", first)
                                : fmt::format("tiles {}-{}", first, end - 1),
               states[first]});
  }
  return table.text();
}

std::string showGenerators(Debugger& debugger) {
  const Stepper& tile = debugger.replay(debugger.tile()).stepper();
  const auto hex = [](std::uint64_t bits) { return fmt::format("{:#018x}", bits); };
  Table table("lllll");
  table.add({"", "s0", "s1", "next draw"});
  for (unsigned worker = 0; worker < tile.target().workers; ++worker) {
    const GeneratorState state = tile.view().generator(workerId(worker));
    GeneratorState copy = state;
    const Draw next = draw(copy, tile.target().units.generator);
    table.add({nameOfContext(workerId(worker)), hex(state.s0), hex(state.s1), hex(next.r0),
               hex(next.r1)});
  }
  return table.text();
}

std::string showBuffers(const Debugger& debugger) {
  constexpr std::size_t kPartsShown = 4;
  Table table("lll");
  for (const NamedBuffer& buffer : debugger.symbols().buffers()) {
    const std::size_t size = sizeOf(buffer.type);
    Names parts;
    for (const auto& [start, offset, bytes] : buffer.stretches) {
      if (start.tile != debugger.tile() || parts.size() > kPartsShown) continue;
      parts.push_back(parts.size() == kPartsShown
                          ? "more"
                          : fmt::format("[{}:{}] at {:#x}", offset / size, (offset + bytes) / size,
                                        start.address));
    }
    table.add({buffer.name, fmt::format("{} {}", nameOf(buffer.type), describeShape(buffer.shape)),
               fmt::format("tile {} has {}", indexOf(debugger.tile()),
                           parts.empty() ? "none" : listOf(parts, "and"))});
  }
  return table.rows().empty() ? line("The job has no buffers.") : table.text();
}

std::string showFindings(const Debugger& debugger) {
  std::string text;
  for (const Finding& finding : debugger.findings()) text += line("{}", finding.message);
  if (debugger.wasCheckCutShort()) text += line(kCheckCutShort);
  return text.empty() ? line("There are none so far. With --check, they come once the job goes on.")
                      : text;
}

std::string showBreakpoint(const Symbols& symbols, const Breakpoint& breakpoint) {
  std::string text = fmt::format("Watchpoint {}: {}", breakpoint.number, breakpoint.name);
  if (!breakpoint.watched) {
    text =
        fmt::format("{} {} at {}", breakpoint.isTemporary ? "Temporary breakpoint" : "Breakpoint",
                    breakpoint.number, describePc(symbols, breakpoint.places.begin()->first));
  }
  if (breakpoint.trigger == Breakpoint::Trigger::Load) text += ", for loads";
  if (breakpoint.trigger == Breakpoint::Trigger::Access) text += ", for loads and stores";
  if (breakpoint.places.size() > 1) text += fmt::format(" ({} places)", breakpoint.places.size());
  if (breakpoint.tile) text += fmt::format(", tile {}", indexOf(*breakpoint.tile));
  if (breakpoint.watched && !breakpoint.watched->isInMemory())
    text += ", " + nameOfContext(breakpoint.owner);
  if (breakpoint.context) text += ", " + nameOfContext(*breakpoint.context);
  if (!breakpoint.conditionText.empty()) text += ", if " + breakpoint.conditionText;
  if (breakpoint.hits > 0)
    text += fmt::format(", hit {} {}", breakpoint.hits, breakpoint.hits == 1 ? "time" : "times");
  return line("{}", text);
}

std::string showBreakpoints(const Debugger& debugger) {
  std::string text;
  for (const Breakpoint& each : debugger.breakpoints())
    text += showBreakpoint(debugger.symbols(), each);
  return text.empty() ? line("There are no breakpoints or watchpoints.") : text;
}

}  // namespace tilesim::debug
