#include "run/debug/commands.hpp"

#include <algorithm>
#include <sstream>

#include <fmt/core.h>

#include "run/debug/views.hpp"
#include "support/parse.hpp"
#include "support/timing.hpp"
#include "tilesim/isa/default_float_mode.hpp"

namespace tilesim::debug {
namespace {

constexpr std::uint32_t kLinesListed = 10;

constexpr std::string_view kAboutPlaces =
    "PLACE is a label, FILE:LINE, a line of the current file, or *ADDRESS. The breakpoint holds "
    "for\n"
    "every tile and context unless it names one. For example:\n"
    "  break update.S:12 tile 3 worker 0 if $count == 1\n";
constexpr std::string_view kAboutWatching =
    "It stops when a bundle or an exchange changes the value, going either way. For example:\n"
    "  watch out[3]    watch out    watch *0x80000    watch $m4 worker 2    watch $a0 if $a0 > "
    "1.5\n";
constexpr std::string_view kAboutValues =
    "Expressions have C's operators, and these:\n"
    "  $m3  $a0:1  $count   registers, and the source's aliases\n"
    "  $FP_CTL  $PC         CSRs\n"
    "  $AACC  $CWEI  $PRNG  accumulators, weights (also $CWEI_3_0) and the generator\n"
    "  $cycle $tile $worker where the debugger stands\n"
    "  x  x[3]  x[2:7]      buffers; x[1, 2] by dimension, &x[3] for the address, 'a/b' for odd "
    "names\n"
    "  *$m1  *$m1@4         a word of memory, and four\n"
    "  $a0:1.f16[2]         the same bytes as other lanes\n"
    "A format is a count, and then x, d, u, t (binary) or f with a size b, h, w or g; or a type "
    "of\n"
    "lane: f32, f16, f8 (as $FP_NFMT says), e4m3fnuz, e5m2fnuz, or i8 to u64. /h alone is halves.\n"
    "  print/f16 $sums    print/1000 x    x/8f16 $m1    x/4xw x[2]    x/5i $PC\n";

struct Topic {
  std::string_view name;
  std::string (*show)(Debugger&, Address pc);
};

constexpr auto kTopics = std::to_array<Topic>({
    {"registers", [](Debugger& d, Address pc) { return showRegisters(d, pc, false); }},
    {"all-registers", [](Debugger& d, Address pc) { return showRegisters(d, pc, true); }},
    {"workers", [](Debugger& d, Address) { return showWorkers(d); }},
    {"breakpoints", [](Debugger& d, Address) { return showBreakpoints(d); }},
    {"buffers", [](Debugger& d, Address) { return showBuffers(d); }},
    {"findings", [](Debugger& d, Address) { return showFindings(d); }},
    {"generators", [](Debugger& d, Address) { return showGenerators(d); }},
    {"tiles", [](Debugger& d, Address) { return showTiles(d); }},
    {"threads", [](Debugger& d, Address) { return showWorkers(d); }},
    {"watchpoints", [](Debugger& d, Address) { return showBreakpoints(d); }},
});

Names wordsOf(std::string_view text) {
  Names words;
  std::istringstream stream{std::string(text)};
  for (std::string word; stream >> word;) words.push_back(word);
  return words;
}

bool isNumber(std::string_view text) {
  return !text.empty() && text.find_first_not_of("0123456789") == text.npos;
}

void expectNothing(std::string_view text) {
  if (!text.empty()) throw Error(fmt::format("unexpected '{}'", text));
}

TileId parseTile(std::string_view text, const Target& target) {
  return TileId(inContext("tile", [&] { return parseUnsigned(text, 0, target.tiles - 1); }));
}

ContextId parseContext(std::string_view text, const Target& target) {
  if (std::string_view("supervisor").starts_with(lowerCase(text))) return ContextId::Supervisor;
  return ContextId(inContext("worker", [&] { return parseUnsigned(text, 0, target.workers - 1); }));
}

/// Takes "[tile N] [worker N] [if CONDITION]" off the end, and returns the rest.
std::string takeQualifiers(std::string_view text, const Target& target, Breakpoint& breakpoint) {
  std::string rest = fmt::format(" {} ", text);
  std::ranges::replace(rest, '\t', ' ');
  if (const std::size_t at = std::min(rest.find(" if "), rest.find(" if(")); at != rest.npos) {
    breakpoint.conditionText = trim(rest.substr(at + 3));
    if (breakpoint.conditionText.empty()) throw Error("a condition must follow 'if'");
    rest.resize(at);
  }
  for (Names words = wordsOf(rest); words.size() >= 2; words.resize(words.size() - 2)) {
    const std::string& keyword = words.end()[-2];
    if (keyword == "tile" && !breakpoint.tile) {
      breakpoint.tile = parseTile(words.back(), target);
    } else if ((keyword == "worker" || keyword == "thread") && !breakpoint.context) {
      breakpoint.context = parseContext(words.back(), target);
    } else {
      break;
    }
    rest.resize(rest.rfind(' ' + keyword + ' '));
  }
  return std::string(trim(rest));
}

}  // namespace

struct Commands::Command {
  std::string_view name;
  std::string_view shortForms;
  std::string_view operands;
  std::string_view summary;
  std::string (Commands::*execute)(const Call&);
  std::string_view details = {};
};

// clang-format off
std::span<const Commands::Command> Commands::all() {
  using enum Debugger::Motion;
  using enum Breakpoint::Trigger;
  static constexpr auto kAll = std::to_array<Command>({
      {"run", "r", "", "start the job again, without your changes, and go on to the first stop", &Commands::run},
      {"start", "", "", "the same, but stop at the start of your code", &Commands::start},
      {"continue", "c cont", "[N]", "go on to the next stop", &Commands::move<Continue>},
      {"step", "s si stepi", "[N]", "issue this context's next bundle; the others keep their turns", &Commands::move<Step>},
      {"next", "n ni nexti", "[N]", "the same, but a call counts as one", &Commands::move<Next>},
      {"finish", "fin", "", "go on until this call returns, or this worker exits", &Commands::move<Finish>},
      {"reverse-continue", "rc", "[N]", "go back to the last breakpoint, or change of a watched value", &Commands::move<ReverseContinue>},
      {"reverse-step", "rs rsi reverse-stepi", "[N]", "go back to this context's last bundle", &Commands::move<ReverseStep>},
      {"break", "b br", "[PLACE] [tile N] [worker N] [if CONDITION]", "stop before a bundle", &Commands::addBreakpoint<false>, kAboutPlaces},
      {"tbreak", "tb", "...", "the same, once", &Commands::addBreakpoint<true>, kAboutPlaces},
      {"watch", "wa", "VALUE [tile N] [worker N] [if CONDITION]", "stop when registers or memory change", &Commands::addWatchpoint<Change>, kAboutWatching},
      {"rwatch", "rw", "...", "the same, when a bundle loads that memory", &Commands::addWatchpoint<Load>},
      {"awatch", "aw", "...", "the same, when one loads or stores it, even with no change", &Commands::addWatchpoint<Access>},
      {"delete", "d", "[NUMBER...]", "remove those breakpoints and watchpoints, or all", &Commands::remove},
      {"print", "p", "[/FORMAT] EXPRESSION", "show a value", &Commands::print, kAboutValues},
      {"x", "", "[/FORMAT] [ADDRESS]", "show memory", &Commands::examine, kAboutValues},
      {"set", "", "[var] VALUE = EXPRESSION", "change registers or memory, from this cycle on", &Commands::set, kAboutValues},
      {"list", "l", "[PLACE]", "show the source", &Commands::list},
      {"info", "i", "TOPIC", "show the registers, all-registers, workers, tiles, buffers, generators, findings or breakpoints", &Commands::info},
      {"tile", "", "[N]", "choose a tile", &Commands::chooseTile},
      {"worker", "t thread", "[N|supervisor]", "choose a context", &Commands::chooseWorker},
      {"frame", "f", "", "show where you are", &Commands::frame},
      {"backtrace", "bt where", "", "show the calls that this context is in", &Commands::backtrace},
      {"help", "h", "[COMMAND]", "show this list, or more about a command", &Commands::help},
      {"quit", "q exit", "[STATUS]", "leave; the exit status may be an expression", &Commands::quit},
  });
  return kAll;
}
// clang-format on

const Commands::Command& Commands::find(std::string_view name) {
  const std::string lower = lowerCase(name);
  Names begun;
  for (const Command& command : all()) {
    if (command.name == lower || std::ranges::count(wordsOf(command.shortForms), lower) > 0)
      return command;
    if (command.name.starts_with(lower)) begun.emplace_back(command.name);
  }
  if (begun.size() == 1) return find(begun.front());
  if (!begun.empty() && !name.empty())
    throw Error(fmt::format("'{}' could be {}", name, listOf(begun)));
  throw Error(fmt::format("{} (see 'help')",
                          unknownName("command", name, namesOf(all(), &Command::name)).what()));
}

std::string Commands::execute(std::string_view line) {
  const DefaultFloatMode hostMode;
  repetition_.clear();
  hasReachedEnd_ = false;
  if (line.size() > kLongestLine) {
    throw Error(fmt::format("the line is longer than the limit of {} bytes", kLongestLine));
  }
  line = trim(line);
  if (line.empty() || line.starts_with('#')) return "";
  const auto isInName = [](char c) { return isWordCharacter(c) || c == '-'; };
  const std::size_t nameSize = std::ranges::find_if_not(line, isInName) - line.begin();
  const Command& command = find(line.substr(0, nameSize == 0 ? line.size() : nameSize));
  Call call{.text = trim(line.substr(nameSize))};
  if (command.operands.starts_with("[/") && call.text.starts_with('/')) {
    const std::size_t end =
        std::find_if_not(call.text.begin() + 1, call.text.end(), isWordCharacter) -
        call.text.begin();
    call = {call.text.substr(1, end - 1), trim(call.text.substr(end))};
  }
  if (command.operands.empty()) expectNothing(call.text);
  std::string text = (this->*command.execute)(call);
  if (command.operands == "[N]" && command.name != "tile") repetition_ = line;
  if (command.name == "list" || command.name == "x") repetition_ = command.name;
  return text;
}

std::string Commands::report(const Stop& stop) {
  const bool isFault = stop.event && stop.event->fault && !stop.event->isAtOwnTrap();
  hasReachedEnd_ = isFault || stop.ending;
  hasMetProblem_ |= isFault || (stop.event && !stop.event->findings.empty()) ||
                    (stop.ending && (stop.ending->failure || stop.ending->mismatch ||
                                     !debugger_.findings().empty()));
  const std::string text = showReason(debugger_, stop);
  std::vector<unsigned> spent;
  if (stop.event) {
    if (stop.event->pc != 0) lastPc_ = stop.event->pc;
    for (const Hit& hit : stop.event->hits) {
      if (hit.breakpoint->isTemporary) spent.push_back(hit.breakpoint->number);
    }
  }
  for (const unsigned number : spent) debugger_.remove(number);
  return text + frame({});
}

std::string Commands::reportInterrupt() {
  const DefaultFloatMode hostMode;
  debugger_.chooseBusyContext();
  return "Interrupted.\n" + frame({});
}

std::string Commands::run(const Call& /*call*/) { return report(debugger_.run()); }

std::string Commands::start(const Call& call) {
  debugger_.start();
  return frame(call);
}

/// A count ends early at anything but the kind of stop that was asked for.
template <Debugger::Motion Motion>
std::string Commands::move(const Call& call) {
  const bool isToHit =
      Motion == Debugger::Motion::Continue || Motion == Debugger::Motion::ReverseContinue;
  for (std::uint64_t count = call.text.empty() ? 1 : parseUnsigned(call.text, 1, 1'000'000);;) {
    throwIfSet(debugger_.job().settings.simulation.stop);
    const Stop stop = debugger_.move(Motion);
    const std::optional<Event>& event = stop.event;
    const auto isLasting = [&](const Hit& hit) {
      return isToHit && !hit.breakpoint->isTemporary && !hit.conditionError;
    };
    const bool isPlain = event && !event->fault && !event->isExit && event->findings.empty() &&
                         std::ranges::all_of(event->hits, isLasting);
    if (--count == 0 || !isPlain) return report(stop);
  }
}

Address Commands::pc() {
  const Stepper& tile = debugger_.replay(debugger_.tile()).stepper();
  const ContextId context = debugger_.context();
  if (tile.isActive(context) && debugger_.symbols().bundleAt(tile.pc(context)) != nullptr) {
    lastPc_ = tile.pc(context);
  }
  return lastPc_;
}

Expression Commands::parse(std::string_view text) {
  return parseExpression(text, debugger_.symbols(), pc());
}

Value Commands::evaluate(std::string_view text) { return parse(text)(debugger_.frame()); }

SourceLocation Commands::findLine(std::string_view text) {
  const Symbols& symbols = debugger_.symbols();
  const std::size_t colon = text.rfind(':');
  const std::string_view number = text.substr(colon + 1);
  if (!isNumber(number)) return symbols.bundleAt(findPlaces(text).front())->first().location;
  return {colon == text.npos ? symbols.bundleAt(pc())->first().location.file
                             : symbols.findFile(trim(text.substr(0, colon))),
          static_cast<std::uint32_t>(parseUnsigned(number, 1, INT32_MAX))};
}

std::vector<Address> Commands::findPlaces(std::string_view text) {
  const Symbols& symbols = debugger_.symbols();
  if (text.empty()) return {pc()};
  if (isNumber(text.substr(text.rfind(':') + 1))) return symbols.findLine(findLine(text));
  std::vector<Address> places = symbols.findLabel(text);
  if (text.starts_with('*')) places = {addressOf(evaluate(text), debugger_.frame()).address};
  if (places.empty()) throw unknownName("label", text, symbols.labelNames());
  std::erase_if(places, [&](Address place) {
    return place % kInstructionBytes != 0 || symbols.bundleAt(place) == nullptr;
  });
  if (places.empty()) throw Error(fmt::format("no bundle starts at {}", text));
  return places;
}

template <bool IsTemporary>
std::string Commands::addBreakpoint(const Call& call) {
  const Symbols& symbols = debugger_.symbols();
  Breakpoint breakpoint{.isTemporary = IsTemporary};
  for (const Address place :
       findPlaces(takeQualifiers(call.text, debugger_.job().settings.target, breakpoint))) {
    const std::string& condition = breakpoint.conditionText;
    breakpoint.places[place] =
        condition.empty() ? nullptr : parseExpression(condition, symbols, place);
  }
  return showBreakpoint(symbols, debugger_.add(std::move(breakpoint)));
}

template <Breakpoint::Trigger Trigger>
std::string Commands::addWatchpoint(const Call& call) {
  Breakpoint watchpoint{.trigger = Trigger};
  watchpoint.name = takeQualifiers(call.text, debugger_.job().settings.target, watchpoint);
  Frame frame = debugger_.frame();
  frame.tile = watchpoint.tile.value_or(frame.tile);
  frame.context = watchpoint.context.value_or(frame.context);
  watchpoint.watched = parse(watchpoint.name)(frame);
  if (!watchpoint.conditionText.empty()) watchpoint.condition = parse(watchpoint.conditionText);
  return showBreakpoint(debugger_.symbols(), debugger_.add(std::move(watchpoint)));
}

std::string Commands::remove(const Call& call) {
  std::vector<unsigned> numbers;
  for (const std::string& word : wordsOf(call.text)) {
    numbers.push_back(static_cast<unsigned>(parseUnsigned(word, 0, UINT32_MAX)));
    if (std::ranges::count(debugger_.breakpoints(), numbers.back(), &Breakpoint::number) == 0) {
      throw Error(fmt::format("there is no breakpoint {}", word));
    }
  }
  for (const Breakpoint& each : debugger_.breakpoints()) {
    if (call.text.empty()) numbers.push_back(each.number);
  }
  for (const unsigned number : numbers) debugger_.remove(number);
  return "";
}

std::string Commands::print(const Call& call) {
  return showValue(debugger_, call.text, evaluate(call.text), call.format);
}

/// Without an address it goes on from where it left off.
std::string Commands::examine(const Call& call) {
  if (call.text.empty() && !nextToExamine_) throw Error("x needs an address");
  const Frame frame = debugger_.frame();
  const Format format(call.format);
  const Value given = call.text.empty() ? *nextToExamine_ : evaluate(call.text);
  TileAddress start = addressOf(given, frame);
  const std::size_t count =
      format.count.value_or(given.isInMemory() ? std::min<std::size_t>(given.count, 64) : 1);
  const bool isCode =
      call.text.empty() && call.format.empty() ? examinesCode_ : format.letter == 'i';

  Value shown{start, given.isInMemory() ? given.type : LaneType(), count};
  shown.type =
      Value{std::uint64_t{0}, {LaneType::Kind::Bits, 8}}.as(format.applyTo(shown.type), frame).type;
  const std::string text = isCode ? showCode(debugger_.symbols(), start.address, count, pc())
                                  : showMemory(debugger_, shown);
  if (!isCode) start.address += static_cast<Address>(shown.bytes());
  shown.storage = start;
  nextToExamine_ = shown;
  examinesCode_ = isCode;
  return text;
}

std::string Commands::set(const Call& call) {
  std::string_view text = call.text;
  for (const std::string_view keyword : {"var ", "variable "}) {
    if (text.starts_with(keyword) && !trim(text.substr(keyword.size())).starts_with('='))
      text.remove_prefix(keyword.size());
  }
  const std::size_t equals = text.find('=');
  if (equals == text.npos) throw Error("set needs VALUE = EXPRESSION");
  const std::string_view name = trim(text.substr(0, equals));
  const Value target = evaluate(name);
  const std::size_t dropped = debugger_.set(target, evaluate(text.substr(equals + 1)));
  std::string shown = showValue(debugger_, name, target, "");
  if (dropped == 0) return shown;
  return shown +
         fmt::format("That drops {} later {}.\n", dropped, dropped == 1 ? "change" : "changes");
}

std::string Commands::list(const Call& call) {
  const Symbols& symbols = debugger_.symbols();
  const SourceLocation current = linesOf(*symbols.bundleAt(pc())).first;
  const std::size_t comma = call.text.rfind(',');
  const bool isRange = comma != call.text.npos && isNumber(trim(call.text.substr(comma + 1)));
  SourceLocation first = call.text.empty()
                             ? current
                             : findLine(isRange ? trim(call.text.substr(0, comma)) : call.text);
  std::uint32_t count = kLinesListed;
  if (isRange) {
    count = static_cast<std::uint32_t>(
                parseUnsigned(call.text.substr(comma + 1), first.line, INT32_MAX)) -
            first.line + 1;
  } else if (call.text.empty() && nextToList_) {
    first = *nextToList_;
  } else {
    first.line -= std::min(first.line - 1, kLinesListed / 2);
  }
  const std::string text = showSource(symbols, first, count, current);
  if (text.empty()) {
    const std::string& file = symbols.program().files[first.file];
    const std::size_t lines = symbols.source().lineCount(first.file);
    throw Error(lines == 0 ? fmt::format("cannot read {}; try x/10i $PC", file)
                           : fmt::format("{} has {} lines", file, lines));
  }
  nextToList_ = {first.file, first.line + count};
  return text;
}

std::string Commands::info(const Call& call) {
  const Names words = wordsOf(call.text);
  const Names topics = namesOf(kTopics, &Topic::name);
  if (words.empty()) throw Error(fmt::format("info needs a topic: {}", listOf(topics)));
  const auto* topic = std::ranges::find_if(
      kTopics, [&](const Topic& each) { return each.name.starts_with(lowerCase(words[0])); });
  if (topic == kTopics.end()) throw unknownName("topic", words[0], topics);
  if (words.size() == 1) return topic->show(debugger_, pc());
  if (!topic->name.ends_with("registers")) expectNothing(words[1]);
  std::string text;
  for (const std::string& word : std::span(words).subspan(1)) {
    text += print({.text = word.starts_with('$') ? word : '$' + word});
  }
  return text;
}

std::string Commands::chooseTile(const Call& call) {
  if (!call.text.empty()) debugger_.choose(parseTile(call.text, debugger_.job().settings.target));
  return frame({});
}

std::string Commands::chooseWorker(const Call& call) {
  if (!call.text.empty())
    debugger_.choose(parseContext(call.text, debugger_.job().settings.target));
  return frame({});
}

std::string Commands::frame(const Call& /*call*/) {
  nextToList_.reset();
  pc();
  return showPlace(debugger_);
}

std::string Commands::backtrace(const Call& /*call*/) { return showCalls(debugger_); }

std::string Commands::help(const Call& call) {
  const auto usage = [](const Command& command) {
    return std::string(trim(fmt::format("{} {}", command.name, command.operands)));
  };
  if (!call.text.empty()) {
    const Command& command = find(call.text);
    const std::string others =
        command.shortForms.empty()
            ? ""
            : fmt::format("  (also {})", listOf(wordsOf(command.shortForms)));
    return fmt::format("{}{}\n  {}\n{}", usage(command), others, command.summary, command.details);
  }
  Table table("lll");
  for (const Command& command : all()) {
    table.add({std::string(command.name),
               std::string(command.shortForms.substr(0, command.shortForms.find(' '))),
               std::string(command.summary)});
  }
  return table.text() + "'help COMMAND' says more, and 'help print' describes expressions.\n";
}

std::string Commands::quit(const Call& call) {
  if (!call.text.empty()) {
    const std::int64_t status = integerOf(evaluate(call.text), debugger_.frame());
    if (status < 0 || status > UINT8_MAX)
      throw Error(fmt::format("{} is not an exit status", status));
    status_ = static_cast<int>(status);
  }
  hasQuit_ = true;
  return "";
}

std::size_t Commands::wordStart(std::string_view line) {
  return line.find_last_of(" \t()[]+*&|=<>!~,@") + 1;
}

Names Commands::complete(std::string_view line) {
  const std::string_view word = line.substr(wordStart(line));
  const Names before = wordsOf(line.substr(0, wordStart(line)));
  const std::string_view command =
      before.empty() ? "help" : find(before[0].substr(0, before[0].find('/'))).name;
  const Symbols& symbols = debugger_.symbols();
  const bool wantsPlace = before.size() == 1 && (command.ends_with("break") || command == "list");

  Names names;
  if (command == "help") {
    names = namesOf(all(), &Command::name);
  } else if (command == "info" && before.size() == 1) {
    names = namesOf(kTopics, &Topic::name);
  } else if (before.back() == "worker" || command == "worker") {
    names = {"supervisor"};
  } else if (word.starts_with('$') || command == "info") {
    names = registerNames(symbols, pc());
  } else {
    names = symbols.labelNames();
    for (const std::string& file : wantsPlace ? symbols.program().files : Names()) {
      names.push_back(file.substr(word.find('/') == word.npos ? file.rfind('/') + 1 : 0) + ':');
    }
    for (const NamedBuffer& buffer : symbols.buffers()) {
      if (!wantsPlace) names.push_back(buffer.name);
    }
  }
  std::erase_if(names, [&](const std::string& name) {
    return !name.starts_with(word) || harmless(name) != name;
  });
  std::ranges::sort(names);
  names.erase(std::unique(names.begin(), names.end()), names.end());
  return names;
}

}  // namespace tilesim::debug
