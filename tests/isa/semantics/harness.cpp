#include "isa/semantics/harness.hpp"

#include <array>
#include <bit>
#include <map>
#include <sstream>

#include <fmt/core.h>

#include "tilesim/isa/assembler.hpp"

namespace tilesim::test {
namespace {

constexpr std::size_t kPrng = reg::kCount;
constexpr std::size_t kR0 = kPrng + 4;
constexpr std::size_t kR1 = kR0 + 2;
constexpr std::size_t kPc = kR1 + 2;
constexpr std::size_t kGeneration = kPc + 1;
constexpr std::size_t kShared = kGeneration + 1;
constexpr std::size_t kMemory = kShared + kTileRegisters;

/// The tile has this lower CSR and no other.
constexpr unsigned kOnlyCsr = 0x70;

const std::map<std::string, std::size_t>& wordNames() {
  static const auto names = [] {
    std::map<std::string, std::size_t> all{{"sts", reg::kFpStatus},
                                           {"ctl", reg::kFpControl},
                                           {"tas", reg::kTas},
                                           {"prng", kPrng},
                                           {"repeat", reg::kRepeatCount},
                                           {"r0", kR0},
                                           {"r1", kR1},
                                           {"pc", kPc},
                                           {"nfmt", reg::kFpFormats},
                                           {"scl", reg::kFpScale},
                                           {"ipu21", kGeneration}};
    all["cccsload"] = kShared + indexOf(TileRegister::WeightPointer);
    all["version"] = kShared + indexOf(TileRegister::WeightVersion);
    for (unsigned n = 0; n < kWeightRegisters; ++n) {
      all[fmt::format("w{}", n)] = kShared + indexOf(weightRegister(n));
    }
    for (unsigned n = 0; n < 16; ++n) all[fmt::format("m{}", n)] = reg::m(n);
    for (unsigned n = 0; n < 16; ++n) all[fmt::format("a{}", n)] = reg::a(n);
    for (unsigned n = 0; n < 32; ++n) all[fmt::format("acc{}", n)] = reg::accumulator(n);
    return all;
  }();
  return names;
}

std::size_t indexOf(const std::string& name) {
  if (!name.starts_with('@')) return wordNames().at(name);
  return kMemory + (std::stoul(name.substr(1), nullptr, 0) - kMemoryBase) / 4;
}

std::string nameAt(std::size_t index) {
  if (index >= kMemory) return fmt::format("@{:#x}", kMemoryBase + 4 * (index - kMemory));
  for (const auto& [name, named] : wordNames()) {
    if (named == index) return name;
  }
  return "the word after " + nameAt(index - 1);
}

std::uint32_t parseInteger(const std::string& text) {
  static const std::map<std::string, std::uint32_t> bits{
      {"INV", 1}, {"DIV0", 2}, {"OFLO", 4}, {"ESR", 1U << 19}, {"NANOO", 1U << 20}};
  std::uint32_t word = 0;
  for (const std::string& term : splitAt('|', text)) {
    word |= bits.contains(term) ? bits.at(term)
                                : static_cast<std::uint32_t>(std::stoll(term, nullptr, 0));
  }
  return word;
}

std::uint32_t parseReal(const std::string& text, bool half) {
  if (text == "nan") return half ? 0x7ECE : 0x7FD9C07E;
  if (text == "qnan") return half ? 0xFE01 : 0xFFC00001;
  if (text == "snan") return half ? 0x7D00 : 0x7FA00000;
  if (text == "ones") return half ? 0xFFFF : 0xFFFFFFFF;
  const double value = std::stod(text);
  return half ? nearestHalf(value) : std::bit_cast<std::uint32_t>(static_cast<float>(value));
}

std::vector<std::uint32_t> parseWords(const std::string& text) {
  const bool half = text.starts_with("h:");
  const bool real = half || text.starts_with("f:");
  const std::vector<std::string> lanes = splitAt(',', text.substr(real ? 2 : 0));
  std::vector<std::uint32_t> words;
  for (std::size_t i = 0; i < lanes.size(); ++i) {
    const std::uint32_t bits = real ? parseReal(lanes[i], half) : parseInteger(lanes[i]);
    if (half && i % 2 == 1) {
      words.back() |= bits << 16;
    } else {
      words.push_back(bits);
    }
  }
  return words;
}

std::string eventOf(Flow flow) {
  switch (flow.kind) {
    case Flow::Kind::Jump: return fmt::format("jump {:#x}", flow.target);
    case Flow::Kind::Repeat: return fmt::format("repeat up to {:#x}", flow.target);
    case Flow::Kind::Run: return fmt::format("run {:#x}", flow.target);
    case Flow::Kind::RunAll: return fmt::format("run all {:#x}", flow.target);
    case Flow::Kind::Exit: return "exit";
    case Flow::Kind::SyncLocal: return "sync tile";
    case Flow::Kind::SyncChip: return "sync chip";
    default: return "halt";
  }
}

}  // namespace

std::vector<std::string> splitAt(char separator, const std::string& text) {
  std::vector<std::string> parts;
  std::istringstream stream(text);
  for (std::string part; std::getline(stream, part, separator);) {
    if (!part.empty()) parts.push_back(part);
  }
  return parts;
}

std::vector<Bundle> bundlesOf(const std::string& code) {
  return assemble(std::array{Source{"case.S", code}}).bundles;
}

Harness::Harness(const std::string& state) : words_(indexOf("@0xE8000")) {
  for (unsigned n = 0; n < 12; ++n) words_[reg::m(n)] = 0xDEAD0000 + n;
  for (unsigned n = 0; n < 8; ++n) words_[reg::a(n)] = 0x5EED5EE0 + n;
  words_[kPc] = kMemoryBase;
  set(state);
}

void Harness::set(const std::string& state) {
  for (const std::string& assignment : splitAt(' ', state)) {
    const std::vector<std::string> sides = splitAt('=', assignment);
    std::size_t index = indexOf(sides.at(0));
    for (const std::uint32_t word : parseWords(sides.at(1))) {
      words_.at(index) = word;
      index += sides[0].starts_with("acc") ? 2 : 1;
    }
  }
}

Fault Harness::run(const std::string& code) {
  const ContextKind context =
      code.starts_with(".supervisor") ? ContextKind::Supervisor : ContextKind::Worker;
  for (Bundle bundle : bundlesOf(code)) {
    bundle.address += words_[kPc] - kMemoryBase;
    if (const Fault fault = checkIssue(bundle, context, false)) return fault;
    if (bundle.main) issued_.push_back(bundle.main->opcode);
    if (bundle.aux) issued_.push_back(bundle.aux->opcode);
    const Effects effects = step(bundle, context);
    if (effects.flow.kind == Flow::Kind::Next) continue;
    if (!effects.fault || effects.flow.kind != Flow::Kind::Halt) record(eventOf(effects.flow));
    return effects.fault;
  }
  return {};
}

Effects Harness::step(const Bundle& bundle, ContextKind context) {
  return execute(bundle, {.registers = {words_.data(), 1},
                          .memory = {&words_[kMemory], 1},
                          .fetchFirst = bundle.address + 4,
                          .fetchLast = bundle.address + fetchReach(context),
                          .datapath = *this,
                          .tile = *this,
                          .tileRegisters = {&words_[kShared], 1},
                          .generation = static_cast<Generation>(words_[kGeneration])});
}

std::string Harness::differencesFrom(const Harness& expected) const {
  std::string lines;
  if (words_ == expected.words_) return lines;
  for (std::size_t i = 0; i < words_.size(); ++i) {
    if (words_[i] == expected.words_[i]) continue;
    lines += fmt::format("{} is {:#x}, not {:#x}\n", nameAt(i), words_[i], expected.words_[i]);
  }
  return lines;
}

Draw Harness::draw() {
  record("draw");
  return {pairAt(kR0), pairAt(kR1)};
}

GeneratorState Harness::generator() const { return {pairAt(kPrng), pairAt(kPrng + 2)}; }

void Harness::setGenerator(GeneratorState state) {
  set(fmt::format("prng={},{},{},{}", state.s0 & 0xFFFFFFFF, state.s0 >> 32, state.s1 & 0xFFFFFFFF,
                  state.s1 >> 32));
}

std::uint64_t Harness::mask(const MaskRequest& request, const Draw& draw) {
  return request.value & keptLanes(request, draw);
}

RoundingResult Harness::round(const RoundingRequest& request, const Draw& draw) {
  return roundToHalves(request, draw);
}

std::optional<std::uint32_t> Harness::readCsr(unsigned index) {
  if (index != kOnlyCsr) return std::nullopt;
  return 0xC5C5;
}

Fault Harness::writeCsr(unsigned index, std::uint32_t value) {
  if (index != kOnlyCsr) return {FaultCause::UnknownCsr, index};
  record(fmt::format("put {}", value));
  return {};
}

void Harness::prepareWorker(Address vertexBase) { record(fmt::format("vertex {:#x}", vertexBase)); }

Fault Harness::prepareAllWorkers(Address vertexBase, std::uint32_t stride) {
  record(fmt::format("vertices {:#x} every {}", vertexBase, stride));
  return {};
}

void Harness::recordExit(bool status) { record(fmt::format("status {}", status)); }

std::uint64_t Harness::pairAt(std::size_t index) const {
  return std::uint64_t{words_[index + 1]} << 32 | words_[index];
}

void Harness::record(const std::string& event) { events_ += (events_.empty() ? "" : "; ") + event; }

}  // namespace tilesim::test
