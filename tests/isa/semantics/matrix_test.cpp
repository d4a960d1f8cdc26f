// Streams through the matrix unit, with results that were worked out apart from the simulator.

#include <fmt/format.h>
#include <gtest/gtest.h>

#include "isa/semantics/harness.hpp"

namespace tilesim::test {
namespace {

constexpr GeneratorState kSeed{0x0123456789ABCDEF, 0xFEDCBA9876543211};

/// A worker with a real generator. It takes x from $a0 and p from $a2, and gives d in $a4.
struct Stream {
  void issue(const std::string& code, const std::string& operands = "") {
    GeneratorState after = generator;
    const auto [r0, r1] = draw(after);
    harness.set(fmt::format("{} r0={},{} r1={},{}", operands, r0 & 0xFFFFFFFF, r0 >> 32,
                            r1 & 0xFFFFFFFF, r1 >> 32));
    if (harness.step(bundlesOf(code).at(0)).draw) generator = after;
  }
  std::uint32_t word(unsigned part) { return harness[reg::a(4 + part)]; }
  HalfBits half(unsigned lane) { return static_cast<HalfBits>(word(lane / 2) >> lane % 2 * 16); }

  Harness harness{""};
  GeneratorState generator = kSeed;
};

struct Form {
  std::string code;  // Without its flags.
  char input;        // 'h' or 'f'.
  char partials;
  unsigned phases;
  unsigned flags = 24;  // Of phase 0.
  unsigned phaseStep = 1;

  std::string inPhase(unsigned phase) const {
    return fmt::format("{}, {}", code, flags + phase % phases * phaseStep);
  }
};

const Form kSiso{"f16v4sisoamp $a4:5, $a0:1, $a2:3", 'h', 'f', 4};
const Form kHihoV4{"f16v4hihov4amp $a4:5, $a0:1, $a2:3", 'h', 'h', 4};
const Form kFloatSiso{"f32sisoamp $a4:5, $a0, $a2:3", 'f', 'f', 8};

std::string resultsOf(Stream& stream, char type) {
  std::vector<float> values(type == 'h' ? 4 : 2);
  for (unsigned i = 0; i < values.size(); ++i) {
    values[i] =
        type == 'h' ? halfToFloat(stream.half(i)) : std::bit_cast<float>(stream.word(i)) + 0.0F;
  }
  return fmt::format("({})", fmt::join(values, " "));
}

/// Weight j of unit u is (3u + j^2) mod 7 - 3. Inputs count in ones, and partials in hundreds.
class Counting {
 public:
  explicit Counting(const Form& form) : form_(form) {
    for (unsigned unit = 0; unit < kMatrixUnits; ++unit) {
      std::vector<int> weights(form.input == 'h' ? 16 : 8);
      for (unsigned j = 0; j < weights.size(); ++j) {
        weights[j] = static_cast<int>((3 * unit + j * j) % 7) - 3;
      }
      stream_.harness.set(fmt::format("w{}={}:{}", 8 * unit, form.input, fmt::join(weights, ",")));
    }
  }

  std::string run(unsigned issues, bool withInputs, bool withPartials) {
    const auto next = [](bool isGiven, unsigned lanes, int& counter, int step) {
      std::vector<int> values(lanes);
      for (int& value : values) value = isGiven ? counter += step : 0;
      return fmt::to_string(fmt::join(values, ","));
    };
    std::string results;
    for (unsigned i = 0; i < issues; ++i) {
      stream_.issue(
          form_.inPhase(i),
          fmt::format("a0={}:{} a2={}:{}", form_.input,
                      next(withInputs, form_.input == 'h' ? 4 : 1, input_, 1), form_.partials,
                      next(withPartials, form_.partials == 'h' ? 4 : 2, partial_, 100)));
      results += resultsOf(stream_, form_.partials);
    }
    EXPECT_EQ(stream_.harness[reg::kFpStatus], 0);
    return results;
  }

  std::string thirdRound() {
    run(form_.phases, false, true);
    run(form_.phases, true, false);
    return run(form_.phases, false, false);
  }

 private:
  Form form_;
  Stream stream_;
  int input_ = 0;
  int partial_ = 0;
};

TEST(Amp, ReturnsEachPartialTwoRoundsLater) {
  EXPECT_EQ(Counting(kSiso).thirdRound(), "(-68 216)(164 504)(564 568)(852 632)");
  EXPECT_EQ(Counting({kSiso.code, 'h', 'f', 2, 8}).thirdRound(), "(55 200)(282 427)");
  EXPECT_EQ(Counting(kHihoV4).thirdRound(),
            "(-68 216 316 264)(364 704 804 864)(964 968 1068 1352)(1452 1232 1332 1616)");
  EXPECT_EQ(Counting({"f32sisov2amp $a4:5, $a0, $a2:3", 'f', 'f', 8}).thirdRound(),
            "(55 200)(300 382)(482 627)(727 809)(909 991)(1091 1236)(1336 1355)(1455 1600)");
  EXPECT_EQ(Counting(kFloatSiso).thirdRound(),
            "(55 200)(482 627)(482 627)(909 991)(909 991)(1336 1355)(1336 1355)(0 0)");
}

TEST(Slic, SlidesAWindowOverItsInputs) {
  EXPECT_EQ(Counting({"f16v4sisoslic $a4:5, $a0:1, $a2:3", 'h', 'f', 1, 25}).run(7, true, true),
            "(0 0)(-17 -1)(-36 2)(-52 7)(33 198)(225 386)(417 574)");
  EXPECT_EQ(Counting({"f32sisov2slic $a4:5, $a0, $a2:3", 'f', 'f', 2, 8, 4}).run(8, true, true),
            "(0 0)(0 0)(-7 2)(2 -3)(80 203)(303 405)(470 603)(703 815)");
}

TEST(Transposes, TurnABlockEveryFourSlots) {
  Stream stream;
  std::string columns;
  const auto issue = [&](const std::string& code, const std::string& rows = "") {
    stream.issue(code, rows);
    columns += fmt::format("{:08x}{:08x} ", stream.word(1), stream.word(0));
  };
  issue("f16v4istacc $a4:5, $a0:1, $a2:3, 0", "a0=0x010000,0x030002,0x110010,0x130012");
  issue("f16v4istacc $a4:5, $a0:1, $a2:3, 1", "a0=0x210020,0x230022,0x310030,0x330032");
  columns.clear();
  issue("f16v4stacc $a4:5, 0");
  issue("f16v4stacc $a4:5, 1");
  issue("f16v4istacc $a4:5, $a0:1, $a2:3, 0");
  issue("f16v4istacc $a4:5, $a0:1, $a2:3, 1");
  EXPECT_EQ(columns, "0030002000100000 0031002100110001 0032002200120002 0033002300130003 ");
}

/// A round of partials, one of inputs and one of neither. Returns the words of each last result.
struct ThreeRounds {
  Form form;
  std::string partials;
  std::string inputs;
  bool inEveryPhase = true;
  std::string state = "";
  std::uint32_t weights = 0x3C003C00;

  std::vector<std::string> run() {
    for (unsigned i = 0; i < kWeightRegisters; ++i) {
      stream.harness.set(fmt::format("w{}={}", i, weights));
    }
    stream.harness.set(state);
    std::vector<std::string> results;
    for (unsigned i = 0; i < 3 * form.phases; ++i) {
      const unsigned round = i / form.phases;
      const bool hasInputs = round == 1 && (inEveryPhase || i == form.phases);
      stream.issue(form.inPhase(i),
                   fmt::format("a0=0,0,0,0,0,0 a0={} a2={}", hasInputs ? inputs : "0",
                               round == 0 ? partials : "0"));
      if (round == 2)
        results.push_back(fmt::format("{:08X} {:08X}", stream.word(0), stream.word(1)));
    }
    return results;
  }
  std::string first() {
    const std::string result = run().front();
    return fmt::format("{} flags {}", result, stream.harness[reg::kFpStatus]);
  }

  Stream stream = {};
};

TEST(Amp, RoundsEachTermAndEachSumToNearest) {
  const std::string large = "f:16777216,16777218";
  EXPECT_EQ((ThreeRounds{kSiso, large, "h:1,0,0,0"}.first()), "4B800000 4B800002 flags 0");
  EXPECT_EQ((ThreeRounds{kSiso, large, "h:1,1,1,1", false}.first()), "4B800002 4B800003 flags 0");
  EXPECT_EQ((ThreeRounds{kFloatSiso, "0xBF801000,0", "0x3F800800", false, "", 0x3F800800}.first()),
            "00000000 3F801000 flags 0");
}

TEST(Amp, JudgesFlagsGoingInAndComingOut) {
  const Form hiho{"f16v4hihoamp $a4, $a0:1, $a2", 'h', 'h', 4};
  const Form siho{"f16v4sihoamp $a4, $a0:1, $a2:3", 'h', 'f', 4};
  EXPECT_EQ((ThreeRounds{hiho, "h:inf,1", "h:1,0"}.first()), "45007ECE 00000000 flags 1");
  EXPECT_EQ((ThreeRounds{siho, "f:inf,1", "h:1,0"}.first()), "45007ECE 00000000 flags 5");
}

TEST(Amp, RoundsToHalfStochasticallyOnlyOnTheIpu2) {
  const auto in = [](const std::string& mode) {
    return ThreeRounds{kHihoV4, "h:2048,2050,-4096,65504", "h:4,0.25", true, mode};
  };
  EXPECT_EQ(in("").first(), "680A6808 7BFFEBF8 flags 4");
  EXPECT_EQ(in("ctl=NANOO").first(), "680A6808 7ECEEBF8 flags 5");

  ThreeRounds ipu2 = in("ctl=ESR");
  EXPECT_EQ(ipu2.run(), (std::vector<std::string>{"680A6808 7BFFEBF8", "680A6809 7BFFEBF7",
                                                  "680A6808 7BFFEBF7", "68096808 7BFFEBF8"}));
  EXPECT_EQ(ipu2.stream.generator, (GeneratorState{0x3667A51D4A3B07E5, 0x3D762BA9A7FD9A6D}));

  ThreeRounds ipu21 = in("ctl=ESR ipu21=1");
  EXPECT_EQ(ipu21.run(), std::vector<std::string>(4, "680A6808 7BFFEBF8"));
  EXPECT_EQ(ipu21.stream.generator, kSeed);
}

TEST(Amp, ScalesFp8ProductsInTwoFormats) {
  std::string state = "ipu21=1 nfmt=1 scl=61";
  for (unsigned i = 0; i < kWeightRegisters; ++i) {
    state += fmt::format(" w{}={}", i, 0x01010101 * (0x40 + i / 8));
  }
  const Form form{"f8v8hihov4amp $a4:5, $a0:1, $a2:3", 'h', 'h', 4};
  // (5, 5.5, 9, 10), (6, 6.5, 11, 12), and so on.
  EXPECT_EQ((ThreeRounds{form, "h:1,1,1,1", "0xC0444240,0x4800003C", true, state}.run()),
            (std::vector<std::string>{"45804500 49004880", "46804600 4A004980", "47804700 4B004A80",
                                      "48404800 4C004B80"}));
}

TEST(Fp8, RoundsStochasticallyWithElevenBitsALane) {
  const auto narrow = [](const std::string& state) {
    Stream stream;
    stream.issue("urand64 $a4:5");
    stream.issue("f16v8tof8 $a4:5, $a0:3", "ipu21=1 ctl=ESR " + state);
    return fmt::format("{:08X} {:08X} flags {}", stream.word(0), stream.word(1),
                       stream.harness[reg::kFpStatus]);
  };
  EXPECT_EQ(narrow("nfmt=2 a0=0x3C403C40,0x3C403C40,0x10001000,0x5B908C00"),
            "41404140 7F000001 flags 0");
  EXPECT_EQ(narrow("nfmt=0 a0=0x3C803C80,0x3C803C80,0x00400040,0x7B208020"),
            "41414040 7F000001 flags 0");
}

}  // namespace
}  // namespace tilesim::test
