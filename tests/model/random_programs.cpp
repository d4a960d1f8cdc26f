#include "model/random_programs.hpp"

#include <array>

#include <fmt/core.h>

#include "tilesim/isa/assembler.hpp"

// Reserved: $m6 is the middle of the arena, $m7 a delta, $m8:9 packed pointers, $m10 a loop count,
// and $m11 a register offset or stride, which is 0 or 16 so that every size stays aligned.

namespace tilesim::test {
namespace {

using Kind = OperandShape::Kind;

bool isMemoryAccess(std::string_view name) {
  return name.starts_with("ld") || name.starts_with("st");
}
bool isSparseLoad(std::string_view name) {
  return name.starts_with("ldd16") || name == "ldb16b16" || name.starts_with("ld64a32") ||
         name == "ld64b16pace";
}
bool isCsrAccess(std::string_view name) { return name.ends_with("get") || name.ends_with("put"); }

bool assembles(const std::string& text) {
  try {
    const Source source{"", text};
    return !assemble({&source, 1}).bundles.empty();
  } catch (const AssemblyError&) {
    return false;  // It writes a register twice.
  }
}

}  // namespace

std::vector<const Opcode*> ProgramMaker::straightRows() {
  std::vector<const Opcode*> rows;
  for (const Opcode& row : instructionTable()) {
    if (row.has(trait::kSupervisorOnly)) continue;
    if (!row.has(trait::kNotInRepeat) || isCsrAccess(row.mnemonic)) rows.push_back(&row);
  }
  return rows;
}

std::uint32_t ProgramMaker::word(unsigned kind) {
  static constexpr auto kCorners = std::to_array<std::uint32_t>(
      {0,          0x80000000, 1,          0x007FFFFF, 0x00800000, 0x7F7FFFFF,
       0x7F800000, 0xFF800000, 0x7FC00000, 0x7F800001, 0x477FE000, 0x477FF000,
       0x33000000, 0x33000001, 0x7BFF7BFF, 0x7C00FC00, 0x7E007C01, 0x80008000,
       0x4F000000, 0xCF000000, 0xFFFFFFFF, 0x10000,    0x3F7FFFFF});
  const auto bits = static_cast<std::uint32_t>(random_());
  switch (kind) {
    case 0: return (bits & 0x87FF87FF) | 0x38003800 | (oneIn(2) ? 0x07000000 : 0);
    case 1: return (bits & 0x807FF000 >> below(2)) | (98 + below(44)) << 23;  // Ties, as halves.
    case 2: return (bits & 0x807FFFFF) | (oneIn(2) ? below(3) : 60 + below(68)) << 23;  // Tiny.
    case 3: return bits & (oneIn(2) ? 0x87FF87FF : 0x80018001);  // Subnormal or equal halves.
    case 4: return oneIn(8) ? kCorners.at(below(kCorners.size())) : word(0);
    default: return bits;
  }
}

std::string ProgramMaker::operand(const OperandForm& form) {
  const OperandShape shape = form.shapes[below(static_cast<unsigned>(form.shapes.size()))];
  const bool dropped = oneIn(24);
  switch (shape.kind) {
    case Kind::MainRegister:
      return reg::nameOf(reg::m(dropped ? 16 - shape.size : below(6 / shape.size) * shape.size),
                         shape.size);
    case Kind::AuxRegister:
      return reg::nameOf(reg::a(dropped ? 16 - shape.size : below(8 / shape.size) * shape.size),
                         shape.size) +
             std::array{"", ":BL", ":BU"}.at(static_cast<std::size_t>(shape.broadcast));
    case Kind::Signed:
      return std::to_string(static_cast<int>(below(1U << shape.size)) - (1 << (shape.size - 1)));
    case Kind::High12: return std::to_string(below(4096) << 20);
    default: return std::to_string(below(1U << shape.size));
  }
}

std::string ProgramMaker::instruction(const Opcode& opcode, bool wild) {
  const auto forms = formsOf(opcode);
  const Form& form = forms[below(static_cast<unsigned>(forms.size()))];
  std::vector<std::string> operands;
  for (const OperandForm& each : form) operands.push_back(operand(each));

  const std::string_view name = opcode.mnemonic;
  const std::size_t last = form.size() - 1;
  if (wild) {
    // Anything goes.
  } else if (name.ends_with("pace")) {
    operands[last - 2] = "$m8:9";
    operands[last - 1] = "$m11";
  } else if (name.starts_with("stm32")) {
    operands = {operands[0], "$m6", "$m11"};
  } else if (name.starts_with("ldd16")) {
    operands = {operands[0], "$m9", "$m6", "$m11"};
  } else if (name == "ldb16b16") {
    operands = {operands[0], "$m6", "$m7", operands[3]};
  } else if (name == "ld64a32") {
    operands = {operands[0], "$m6", "$m9", "$m11"};
  } else if (isMemoryAccess(name)) {
    const bool byRegister = form[last].shapes.size() == 2 && oneIn(3);
    const int immediate =
        name.ends_with("step") ? 16 * (static_cast<int>(below(3)) - 1) : static_cast<int>(below(8));
    operands = {operands[0], "$m6", "$m7", byRegister ? "$m11" : std::to_string(immediate)};
  } else if (isCsrAccess(name)) {
    static constexpr std::array kLower{0, 1, 1, 2, 4, 5, 6, 0x60, 0x70};
    operands[name.ends_with("get") ? 1 : 0] =
        std::to_string(opcode.pipe == Pipe::Main ? kLower.at(below(kLower.size()))
                                                 : below(generation_ == Generation::Ipu2 ? 9 : 11));
  }

  std::string text(name);
  for (std::size_t i = 0; i < form.size(); ++i) {
    text += fmt::format("{} {}{}", i == 0 ? "" : ",", operands[i], form[i].suffix);
  }
  if (!assembles(text)) return instruction(opcode, wild);
  if (!isSparseLoad(name)) return text;
  // Its second access must be in the other element, and it spoils the reserved registers.
  if (!name.ends_with("pace")) text = "setzi $m7, 8; setzi $m9, DATA + 8; " + text;
  return text + aimAtArena();
}

std::string ProgramMaker::aimAtArena() {
  return fmt::format(R"(
    setzi $m6, DATA + {}; setzi $m7, 0; ld32 $m11, $mvertex_base, 0; and $m11, $m11, 1
    shl $m11, $m11, 4; add $m6, $m6, $m11; add $m8, $m6, 8; setzi $m9, DATA + 0x8000
    tapack $m8:9, $m6, $m9, $m8
  )",
                     4 * kSettings + 2 * kArenaWords);
}

std::string ProgramMaker::anyInstruction(Pipe pipe, bool inRepeat, bool wild) {
  static const std::vector<const Opcode*> rows = straightRows();
  const bool wantsMemory = pipe == Pipe::Main && oneIn(2);
  for (;;) {
    const Opcode& row = *rows[below(static_cast<unsigned>(rows.size()))];
    if (!row.isOn(generation_)) continue;
    if (row.pipe != pipe || (inRepeat && isCsrAccess(row.mnemonic))) continue;
    if (wantsMemory && !isMemoryAccess(row.mnemonic)) continue;
    const bool needsExactTurn = row.mnemonic.starts_with("st") ||
                                row.mnemonic.ends_with("st64pace") ||
                                (isCsrAccess(row.mnemonic) && pipe == Pipe::Main);
    if (isDivergent_ && needsExactTurn) continue;
    const std::string text = instruction(row, wild && oneIn(40));
    // Random trap enables would soon end every program, and a stuck generator would never end one.
    if (isDivergent_ && text.starts_with("uput") && !text.starts_with("uput 2,")) continue;
    if (wild || !text.starts_with("uput 2,")) return text;
  }
}

std::string ProgramMaker::bundle(bool inRepeat, bool wild) {
  if (!inRepeat && oneIn(2))
    return anyInstruction(oneIn(2) ? Pipe::Main : Pipe::Aux, false, wild) + '\n';
  const std::string text = fmt::format("{{ {}; {} }}\n", anyInstruction(Pipe::Main, inRepeat, wild),
                                       anyInstruction(Pipe::Aux, inRepeat, wild));
  return assembles(text) ? text : bundle(inRepeat, wild);
}

std::string ProgramMaker::straightCode(bool wild) {
  std::string text;
  for (unsigned left = 1 + below(5); left != 0; --left) text += bundle(false, wild);
  return text;
}

std::string ProgramMaker::loadSetting(const std::string& target, bool perWorker) {
  const std::string worker =
      perWorker ? fmt::format("get {0}, $WSR; shl {0}, {0}, 2", target) : "zero " + target;
  return fmt::format("{0}; ld32 {1}, $mvertex_base, {1}, {2}\n", worker, target,
                     below(kSettings - 16));
}

std::string ProgramMaker::block(bool wild) {
  std::string text = aimAtArena() + loadSetting("$m10", oneIn(3));
  const std::string here = label();
  if (isDivergent_) {
    text = fmt::format("{0}d: urand32 $a0; atom $m10, $a0; brneg $m10, {0}d\n", here) + text;
  }
  switch (below(6)) {
    case 0: return text + straightCode(wild);
    case 1: return text + fmt::format("{0}:\n{1}brnzdec $m10, {0}\n", here, straightCode(wild));
    case 2: {
      const bool onData = oneIn(4);
      const char* branch = std::array{"brz", "brnz", "brneg", "brpos"}.at(below(4));
      const std::string jump = fmt::format("{} {}, {}", branch, onData ? "$m0" : "$m10", here);
      return text + fmt::format("{}\n{}{}:\n{}", oneIn(2) ? jump : "{" + jump + "; urand32 $a0}",
                                straightCode(wild), here, straightCode(wild));
    }
    case 3:
      return text + fmt::format("call $m10, {0}; bri {0}x; {0}: {1} br $m10; {0}x:\n", here,
                                straightCode(wild));
    default: {
      const unsigned length = 1 + below(3);
      text +=
          fmt::format(".align 8; {{ rpt {}, {}; fnop }}\n", oneIn(6) ? "2" : "$m10", length - 1);
      for (unsigned i = 0; i < length; ++i) text += bundle(true, wild);
      return text;
    }
  }
}

std::string ProgramMaker::prepareMatrixUnit() {
  std::string text = fmt::format("setzi $m2, DATA + {}; put $CCCSLOAD, $m2\n",
                                 4 * kSettings + 16 * below(kArenaWords / 8));
  for (unsigned left = below(40); left != 0; --left) {
    text += oneIn(2) ? fmt::format("ld128putcs {}\n", 2 * below(32))
                     : fmt::format("ld64putcs {}; ld64putcs {}\n", below(64), below(64));
  }
  if (oneIn(4)) text += fmt::format("ld32 $m2, $m0, {}; put $CR, $m2\n", below(kSettings));
  if (generation_ == Generation::Ipu21) {
    text +=
        fmt::format("ld32 $m2, $m0, {}; put $FP_INFMT, $m2; sub $m2, $m2, 2; put $FP_ISCL, $m2\n",
                    below(kSettings));
  }
  return text;
}

std::string ProgramMaker::launch(bool wild) {
  const auto setting = [this] { return fmt::format("ld32 $m2, $m0, {}\n", below(kSettings)); };
  const std::string skip = label();
  // A setting's low two bits switch on stochastic rounding and NaN on overflow.
  std::string text = prepareMatrixUnit() + setting() + "shl $m2, $m2, 19\n";
  text += fmt::format("or $m2, $m2, {}; put $FP_ICTL, $m2\n", wild && oneIn(2) ? below(8) : 0);
  text += fmt::format("setzi $m1, routine{}\n", below(2));
  if (oneIn(3)) text += setting() + "brz $m2, " + skip + '\n';
  if (oneIn(3)) {
    text += "setzi $m3, DATA - 0x4C000\n";
    for (unsigned left = 1 + below(9); left != 0; --left) {
      text += fmt::format("run $m1, $m3, {}; setzi $m1, routine{}\n", below(3), below(2));
    }
  } else {
    text += fmt::format("runall $m1, $m0, {}\n", oneIn(4) ? 1 : 0);
  }
  if (oneIn(8)) text += "ld64putcs 0; ld64putcs 1\n";  // Under the workers' feet.
  text += skip + (isDivergent_ ? ": ld32 $m4, $m0, 1; add $m5, $m4, 1"
                               : ": get $m4, $CTXT_STS; get $m5, $SCOUNT_L");
  return text + "; sync 2; get $m6, $SSR\n";
}

std::string ProgramMaker::program(bool wild) {
  std::string text = ".supervisor\n" + launch(wild) + launch(wild) + "sync 3\n.worker\n";
  for (unsigned routine = 0; routine < 2; ++routine) {
    text += fmt::format("routine{}:\n", routine);
    for (unsigned left = 2 + below(5); left != 0; --left) text += block(wild);
    // A setting picks one of five exits, so the tiles may part at the branch and differ in status.
    text += fmt::format("ld32 $m1, $mvertex_base, {}; shl $m1, $m1, 2; setzi $m2, exits{}\n",
                        below(kSettings), routine);
    text += fmt::format("add $m1, $m1, $m2; br $m1\nexits{}:\n", routine);
    text += "exitz $mzero; exitneg $m0; exitnz $m0; exitpos $m0; exitz $m0\n";
  }
  return text;
}

}  // namespace tilesim::test
