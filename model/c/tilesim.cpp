#include "tilesim/tilesim.h"

#include <algorithm>
#include <charconv>
#include <filesystem>
#include <fstream>
#include <sstream>
#include <utility>

#include <fmt/format.h>

#include "core/named_registers.hpp"
#include "tilesim/isa/assembler.hpp"
#include "tilesim/isa/byte_order_mark.hpp"
#include "tilesim/isa/default_float_mode.hpp"

// NOLINTBEGIN(readability-identifier-naming): the interface is named as C is.
using namespace tilesim;

namespace {

struct Effect {
  tilesim_effect_kind kind;
  std::string name;
  std::uint32_t where;
  int bytes;
  std::uint64_t low;
  std::uint64_t high = 0;
};

std::vector<Effect> listEffects(const Effects& effects) {
  std::vector<Effect> list;
  for (const auto [r, value] : effects.registers) {
    const auto kind = r == reg::kFpStatus ? TILESIM_EFFECT_FLAGS : TILESIM_EFFECT_REGISTER;
    list.push_back({kind, reg::nameOf(r), r, 4, value});
  }
  for (const auto [r, value] : effects.tileRegisters) {
    constexpr unsigned kFirstShared = 0x100;
    if (nameOf(r).empty()) continue;
    list.push_back({TILESIM_EFFECT_REGISTER, nameOf(r), kFirstShared + indexOf(r), 4, value});
  }
  for (const auto& [address, bytes, isStore, data] : effects.memory) {
    const std::uint64_t used = ~std::uint64_t{0} >> (64 - std::min(8 * bytes, 64));
    list.push_back({isStore ? TILESIM_EFFECT_STORE : TILESIM_EFFECT_LOAD,
                    fmt::format("{}{}", isStore ? "st" : "ld", 8 * bytes), address, bytes,
                    data[0] & used, bytes > 8 ? data[1] : 0});
  }
  if (const auto& bits = effects.draw) {
    list.push_back({TILESIM_EFFECT_DRAW, "draw", 0, 16, bits->r0, bits->r1});
  }
  if (const auto& state = effects.generator) {
    list.push_back({TILESIM_EFFECT_GENERATOR, "prng", 0, 16, state->s0, state->s1});
  }
  if (const Fault fault = effects.fault) {
    list.push_back({TILESIM_EFFECT_FAULT, std::string(exceptionType(fault)), 0, 4, fault.detail});
  }
  return list;
}

}  // namespace

struct tilesim_snapshot {
  Stepper::Snapshot state;
};

struct tilesim_tile {
  explicit tilesim_tile(const Target& target) { reset(target); }

  void reset(const Target& target) {
    stepper = std::make_unique<Stepper>(target);
    workerRegisters = namedRegisters(*stepper, ContextKind::Worker);
    supervisorRegisters = namedRegisters(*stepper, ContextKind::Supervisor);
  }

  void record(const Step& step) {
    effects = listEffects(step.effects);
    issuer = !step.issuer                           ? TILESIM_NO_CONTEXT
             : step.issuer == ContextId::Supervisor ? TILESIM_SUPERVISOR
                                                    : static_cast<int>(*step.issuer);
    pc = step.pc;
    bundle = step.bundle;
  }

  bool has(int context) const {
    return context >= TILESIM_SUPERVISOR && std::cmp_less(context, stepper->target().workers);
  }
  ContextId contextId(int context) const {
    if (!has(context)) throw Error(fmt::format("the tile has no context {}", context));
    return context == TILESIM_SUPERVISOR ? ContextId::Supervisor : workerId(context);
  }
  ContextId withGenerator(int context) const {
    if (context == TILESIM_SUPERVISOR) throw Error("only a worker has a generator");
    return contextId(context);
  }
  std::span<const NamedRegister> registersOf(int context) const {
    return context == TILESIM_SUPERVISOR ? supervisorRegisters : workerRegisters;
  }
  const NamedRegister& find(int context, std::string_view name) const {
    if (const NamedRegister* found = findRegister(registersOf(context), name)) return *found;
    throw Error(fmt::format("{} has no 32-bit register '{}'",
                            context == TILESIM_SUPERVISOR ? "the supervisor" : "a worker", name));
  }

  std::unique_ptr<Stepper> stepper;
  std::vector<NamedRegister> workerRegisters;
  std::vector<NamedRegister> supervisorRegisters;

  // Of the last cycle.
  std::vector<Effect> effects;
  int issuer = TILESIM_NO_CONTEXT;
  Address pc = 0;
  const Bundle* bundle = nullptr;

  // What the caller has been lent.
  std::string message;
  std::string text;
  std::string source;
};

namespace {

/// No exception may reach C.
template <typename Action>
int attempt(tilesim_tile* tile, Action action) {
  if (tile == nullptr) return TILESIM_ERROR_USAGE;
  const auto fail = [&](tilesim_status status, const char* message) {
    tile->message = message;
    return status;
  };
  try {
    const DefaultFloatMode hostMode;
    action(*tile->stepper);
    return TILESIM_OK;
  } catch (const AssemblyError& error) {
    return fail(TILESIM_ERROR_ASSEMBLY, error.what());
  } catch (const std::bad_alloc&) {
    return fail(TILESIM_ERROR_MEMORY, "out of memory");
  } catch (const std::exception& error) {
    return fail(TILESIM_ERROR_USAGE, error.what());
  }
}

template <typename T>
T* required(T* argument) {
  if (argument == nullptr) throw Error("an argument is NULL");
  return argument;
}

template <typename T>
void give(T* place, std::type_identity_t<T> value) {
  if (place != nullptr) *place = value;
}

std::int64_t valueOfKey(std::string_view key, std::string_view text) {
  const auto parameter = std::ranges::find(targetParameters(), key, &TargetParameter::key);
  if (parameter != targetParameters().end() && !parameter->choices.empty()) {
    const auto choice = std::ranges::find(parameter->choices, text);
    if (choice != parameter->choices.end()) return choice - parameter->choices.begin();
    throw Error(fmt::format("target key '{}' must be one of {}, not '{}'", key,
                            fmt::join(parameter->choices, ", "), text));
  }
  std::int64_t number = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), number);
  if (error == std::errc{} && end == text.end()) return number;
  throw Error(fmt::format("target key '{}' needs a decimal number, not '{}'", key, text));
}

/// To the assembler these are comments, so both sides of an #if would silently be assembled.
Source withoutDirectives(Source source) {
  std::istringstream text{std::string(withoutByteOrderMark(source.text))};
  unsigned number = 0;
  for (std::string line; std::getline(text, line);) {
    std::string word;
    std::istringstream(line) >> word;
    ++number;
    for (const char* directive : {"#define", "#include", "#if", "#ifdef", "#ifndef"}) {
      if (word != directive) continue;
      throw AssemblyError(
          fmt::format("{}:{}: {} needs `cpp -xassembler-with-cpp "
                      "-fno-dollars-in-identifiers` to be run on the file first",
                      source.name, number, word));
    }
  }
  return source;
}

std::optional<Source> readSource(const std::filesystem::path& path) {
  constexpr std::uintmax_t kMaxBytes = 8 << 20;
  std::ifstream file(path, std::ios::binary);
  if (!file || !is_regular_file(path)) return std::nullopt;
  if (file_size(path) > kMaxBytes) {
    throw Error(fmt::format("{} is past the limit of {} MiB", path.string(), kMaxBytes >> 20));
  }
  std::ostringstream text;
  text << file.rdbuf();
  return withoutDirectives({path, text.str()});
}

void load(tilesim_tile& tile, const Source& source) {
  const Target& target = tile.stepper->target();
  const AssemblyOptions options{
      .symbols = {{"CTXT_WORKERS", target.workers}, {"TILE_MEMORY_BYTES", target.memoryBytes}},
      .include = [](std::string_view name, std::string_view includer) {
        return readSource(std::filesystem::path(includer).parent_path() / name);
      }};
  tile.stepper->load(std::make_shared<const Program>(assemble({&source, 1}, options)));
  tile.record({});
}

UnitDesigns unitsOf(const tilesim_tile* design) {
  return design != nullptr ? design->stepper->target().units : UnitDesigns{};
}

}  // namespace

tilesim_tile* tilesim_create() try {
  return new tilesim_tile(Target{});
} catch (const std::exception&) {
  return nullptr;
}

void tilesim_destroy(tilesim_tile* tile) { delete tile; }

const char* tilesim_message(const tilesim_tile* tile) {
  return tile != nullptr ? tile->message.c_str() : "the tile is NULL";
}

int tilesim_configure(tilesim_tile* tile, const char* key, const char* value) {
  return attempt(tile, [&](const Stepper& stepper) {
    if (!stepper.code().program().files.empty()) {
      throw Error("a tile must be configured before it loads a program");
    }
    Target target = stepper.target();
    target.set(required(key), valueOfKey(required(key), required(value)));
    tile->reset(target);
  });
}

int tilesim_load(tilesim_tile* tile, const char* name, const char* text) {
  return attempt(
      tile, [&](Stepper&) { load(*tile, withoutDirectives({required(name), required(text)})); });
}

int tilesim_load_file(tilesim_tile* tile, const char* path) {
  return attempt(tile, [&](Stepper&) {
    const std::optional<Source> source = readSource(required(path));
    if (!source) throw Error(fmt::format("cannot read the file {}", path));
    load(*tile, *source);
  });
}

int tilesim_label(tilesim_tile* tile, const char* name, uint32_t* address) {
  return attempt(tile, [&](const Stepper& stepper) {
    for (const SymbolTable& labels : stepper.code().program().labels) {
      const auto found = labels.find(required(name));
      if (found != labels.end()) return give(address, static_cast<Address>(found->second));
    }
    throw Error(fmt::format("the program has no label '{}'", required(name)));
  });
}

int tilesim_start(tilesim_tile* tile, uint32_t entry, uint32_t argument) {
  return attempt(tile, [&](Stepper& stepper) {
    stepper.start(entry, argument);
    tile->record({});
  });
}

int tilesim_step(tilesim_tile* tile, int* context) {
  return attempt(tile, [&](Stepper& stepper) {
    tile->record(stepper.step());
    give(context, tile->issuer);
  });
}

int tilesim_step_context(tilesim_tile* tile, int context) {
  return attempt(tile, [&](Stepper& stepper) {
    tile->record(stepper.stepOutOfTurn(tile->contextId(context)));
  });
}

int tilesim_run(tilesim_tile* tile, uint64_t cycles) {
  return attempt(tile, [&](Stepper& stepper) {
    while (cycles-- > 0) {
      const Step step = stepper.step();
      if (cycles == 0 || !stepper.isRunning()) return tile->record(step);
    }
  });
}

int tilesim_is_running(const tilesim_tile* tile) {
  return tile != nullptr && tile->stepper->isRunning();
}

int tilesim_is_active(const tilesim_tile* tile, int context) {
  return tile != nullptr && tile->has(context) && tile->stepper->isActive(tile->contextId(context));
}

uint64_t tilesim_cycle(const tilesim_tile* tile) {
  return tile != nullptr ? tile->stepper->cycle() : 0;
}

const char* tilesim_fault(tilesim_tile* tile) {
  const int status = attempt(tile, [&](const Stepper& stepper) {
    tile->text = stepper.fault() ? describe(*stepper.fault()) : "";
  });
  return status == TILESIM_OK ? tile->text.c_str() : tilesim_message(tile);
}

int tilesim_inject_draw(tilesim_tile* tile, int worker, uint64_t r0, uint64_t r1) {
  return attempt(
      tile, [&](Stepper& stepper) { stepper.injectDraw(tile->withGenerator(worker), {r0, r1}); });
}

void tilesim_issued(tilesim_tile* tile, int* context, uint32_t* pc, const char** text,
                    const char** source) {
  give(text, "");
  give(source, "");
  attempt(tile, [&](const Stepper& stepper) {
    give(context, tile->issuer);
    give(pc, tile->pc);
    if (tile->bundle == nullptr) return;
    tile->text = disassemble(*tile->bundle);
    tile->source = stepper.code().program().describe(tile->bundle->first().location);
    give(text, tile->text.c_str());
    give(source, tile->source.c_str());
  });
}

int tilesim_effect_count(const tilesim_tile* tile) {
  return tile != nullptr ? static_cast<int>(tile->effects.size()) : 0;
}

int tilesim_effect(tilesim_tile* tile, int index, int* kind, const char** name, uint32_t* where,
                   int* bytes, uint64_t* low, uint64_t* high) {
  give(name, "");
  return attempt(tile, [&](Stepper&) {
    if (index < 0 || index >= tilesim_effect_count(tile)) {
      throw Error(fmt::format("the last cycle had no effect number {}", index));
    }
    const Effect& effect = tile->effects[index];
    give(kind, effect.kind);
    give(name, effect.name.c_str());
    give(where, effect.where);
    give(bytes, effect.bytes);
    give(low, effect.low);
    give(high, effect.high);
  });
}

const char* tilesim_register_name(const tilesim_tile* tile, int context, int index) {
  if (tile == nullptr || !tile->has(context)) return "";
  const std::span<const NamedRegister> registers = tile->registersOf(context);
  return index >= 0 && index < std::ssize(registers) ? registers[index].name.c_str() : "";
}

int tilesim_get(tilesim_tile* tile, int context, const char* name, uint32_t* value) {
  return attempt(tile, [&](const Stepper& stepper) {
    give(value, tile->find(context, required(name)).read(stepper, tile->contextId(context)));
  });
}

int tilesim_set(tilesim_tile* tile, int context, const char* name, uint32_t value) {
  return attempt(tile, [&](Stepper& stepper) {
    tile->find(context, required(name)).write(stepper, tile->contextId(context), value);
  });
}

int tilesim_get_generator(tilesim_tile* tile, int worker, uint64_t* s0, uint64_t* s1) {
  return attempt(tile, [&](const Stepper& stepper) {
    const GeneratorState state = stepper.view().generator(tile->withGenerator(worker));
    give(s0, state.s0);
    give(s1, state.s1);
  });
}

int tilesim_set_generator(tilesim_tile* tile, int worker, uint64_t s0, uint64_t s1) {
  return attempt(tile, [&](Stepper& stepper) {
    stepper.view().setGenerator(tile->withGenerator(worker), {s0, s1});
  });
}

int tilesim_read(tilesim_tile* tile, uint32_t address, void* data, uint32_t bytes) {
  return attempt(tile, [&](const Stepper& stepper) {
    stepper.view().read(address, {static_cast<std::byte*>(required(data)), bytes});
  });
}

int tilesim_write(tilesim_tile* tile, uint32_t address, const void* data, uint32_t bytes) {
  return attempt(tile, [&](Stepper& stepper) {
    stepper.view().write(address, {static_cast<const std::byte*>(required(data)), bytes});
  });
}

int tilesim_save(tilesim_tile* tile, tilesim_snapshot** snapshot) {
  return attempt(tile, [&](const Stepper& stepper) {
    tilesim_snapshot*& place = *required(snapshot);
    place = new tilesim_snapshot{stepper.snapshot()};
  });
}

int tilesim_restore(tilesim_tile* tile, const tilesim_snapshot* snapshot) {
  return attempt(tile, [&](Stepper& stepper) {
    stepper.restore(required(snapshot)->state);
    tile->record({});
  });
}

void tilesim_destroy_snapshot(tilesim_snapshot* snapshot) { delete snapshot; }

void tilesim_draw(const tilesim_tile* design, uint64_t s0, uint64_t s1, uint64_t* r0, uint64_t* r1,
                  uint64_t* next_s0, uint64_t* next_s1) {
  GeneratorState state{s0, s1};
  const Draw bits = draw(state, unitsOf(design).generator);
  give(r0, bits.r0);
  give(r1, bits.r1);
  give(next_s0, state.s0);
  give(next_s1, state.s1);
}

uint64_t tilesim_rmask16(const tilesim_tile* design, uint64_t value, uint32_t probability,
                         uint64_t r0) {
  return value & keptLanes({value, 16, probability}, {r0}, unitsOf(design).rmask);
}

uint64_t tilesim_rmask32(const tilesim_tile* design, uint64_t value, uint32_t probability,
                         uint64_t r0) {
  return value & keptLanes({value, 32, probability}, {r0}, unitsOf(design).rmask);
}

uint32_t tilesim_noise(uint64_t r0, uint64_t r1, int lane) {
  return roundingNoise({r0, r1}, lane & 3);
}

uint16_t tilesim_round(const tilesim_tile* design, uint32_t value, uint32_t noise, int mode,
                       uint32_t* flags) {
  const RoundingRequest request{{std::bit_cast<float>(value)},
                                1,
                                (mode & TILESIM_STOCHASTIC) != 0,
                                (mode & TILESIM_NAN_ON_OVERFLOW) != 0};
  const RoundingResult result =
      roundToHalves(request, {noise, noise >> 16}, unitsOf(design).rounding);
  give(flags, result.flags);
  return static_cast<uint16_t>(result.halves);
}
// NOLINTEND(readability-identifier-naming)
