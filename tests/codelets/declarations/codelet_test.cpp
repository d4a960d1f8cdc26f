#include "tilesim/codelets/codelet.hpp"

#include <algorithm>
#include <array>
#include <cstddef>

#include <gmock/gmock.h>

#include "tilesim/codelets/builtins.hpp"
#include "tilesim/codelets/code_image.hpp"

namespace tilesim {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::ThrowsMessage;

constexpr TileParameters kTile{.workers = 4, .memoryBytes = 624 * 1024};

Codelet codeletOf(std::vector<Field> fields, std::string text = "start: exitz $mzero\n") {
  return {"Test", VertexKind::Vertex, {"test.S", std::move(text), {}}, "start", std::move(fields)};
}

TEST(StateLayout, IsThatOfACStruct) {
  struct State {
    std::uint8_t flag;
    std::array<std::uint16_t, 3> halves;
    std::uint32_t pointer;
    std::uint64_t wide;
    std::uint8_t small;
    std::array<std::uint32_t, 2> span;
    std::array<std::uint32_t, 4> shares;
    std::array<std::uint32_t, 2> list;
  };
  const StateLayout layout = stateLayout(
      codeletOf({field::scalar("flag", Type::Bool), field::scalar("halves", Type::Half, 3),
                 field::input("pointer", Type::Int64), field::scalar("wide", Type::UInt64),
                 field::scalar("small", Type::Int8),
                 field::output("span", Type::Half, Layout::Span),
                 field::shares("shares", "span", 4),
                 field::inOut("list", Type::Float, Layout::SpanList)}),
      4);
  EXPECT_THAT(layout.offsets,
              ElementsAre(offsetof(State, flag), offsetof(State, halves), offsetof(State, pointer),
                          offsetof(State, wide), offsetof(State, small), offsetof(State, span),
                          offsetof(State, shares), offsetof(State, list)));
  EXPECT_EQ(layout.bytes, offsetof(State, list) + sizeof(State::list));
}

TEST(Shares, DealOutGrainsInTurn) {
  for (const unsigned workers : {1U, 4U, 6U, 8U}) {
    for (const unsigned grain : {1U, 4U, 256U}) {
      for (const std::size_t elements : {0, 1, 3, 4, 23, 24, 25, 255, 98'307, 600'000}) {
        std::vector<std::uint32_t> dealt(workers);
        std::size_t left = elements;
        unsigned worker = 0;
        for (; left >= grain; left -= grain, worker = (worker + 1) % workers) ++dealt[worker];
        dealt[worker] += static_cast<std::uint32_t>(left << 24);
        for (worker = 0; worker < workers; ++worker) {
          ASSERT_EQ(shareOf(worker, workers, elements, grain), dealt[worker]) << elements;
        }
      }
    }
  }
}

TEST(Declarations, MustMakeSense) {
  const Field out = field::output("out", Type::Float);
  const std::vector<std::pair<Field, std::string>> cases = {
      {out, "field 'out' of codelet Test is declared twice"},
      {field::scalar("a b", Type::Float), "letters, digits and underscores"},
      {field::scalar("none", Type::Float, 0), "from 1 to 4096 values"},
      {field::input("in", Type::Float, Layout::Span, 32), "alignment of 1, 2, 4, 8 or 16"},
      {field::input("in", Type::Float, Layout::ScaledPointer128), "aligned to 16 bytes"},
      {field::shares("work", "out", 257), "grain from 1 to 256"},
      {field::shares("work", "in", 2), "has no field 'in'; it has out, work"},
      {field::shares("work", "work", 2), "must be a pointer or a span"}};
  for (const auto& [second, message] : cases) {
    const Codelet codelet = codeletOf({out, second});
    EXPECT_THAT([&] { codelet.validate(); }, ThrowsMessage<Error>(HasSubstr(message)));
  }
  Codelet apart = codeletOf({out});
  apart.separation = {"out", "in", "start"};
  EXPECT_THAT([&] { apart.validate(); }, ThrowsMessage<Error>(HasSubstr("no field 'in'")));
}

TEST(CodeImage, PredefinesOffsetsAndTheTilesParameters) {
  Codelet codelet = codeletOf({field::scalar("a", Type::Half), field::scalar("b", Type::Int64)},
                              "start:\n"
                              ".irp value, FIELD_b, CTXT_WORKERS, TILE_MEMORY_BYTES, VARIANT\n"
                              "setzi $m0, \\value\n"
                              ".endr\n");
  codelet.source.symbols["VARIANT"] = 77;
  const CodeImage image({&codelet, 1}, kTile);
  std::vector<std::uint32_t> values;
  for (const Bundle& bundle : image.program()->bundles) {
    if (bundle.address >= image.label(0, "start")) {
      values.push_back(bundle.first().operands[1].value);
    }
  }
  EXPECT_THAT(values, ElementsAre(8, 4, 638'976, 77));
}

TEST(CodeImage, SharesASourceBetweenItsEntries) {
  std::vector codelets(2, codeletOf({}, ".globl start\nstart: nop\nsecond: exitz $mzero\n"));
  codelets[1].name = "Second";
  codelets[1].entry = "second";
  const SymbolTable globals = CodeImage(codelets, kTile).program()->globals;
  EXPECT_EQ(globals.at("Second"), globals.at("Test") + kInstructionBytes);

  codelets[1].entry = "third";
  EXPECT_THAT([&] { CodeImage(codelets, kTile); },
              ThrowsMessage<Error>("the source of codelet Second has no label 'third'"));
}

TEST(Builtins, AreValidAndAssembleForAnyNumberOfWorkers) {
  const auto all = builtinCodelets();
  EXPECT_EQ(std::ranges::adjacent_find(all, {}, &Codelet::name), all.end());
  for (const Codelet& codelet : all) {
    SCOPED_TRACE(codelet.name);
    EXPECT_EQ(&builtinCodelet(codelet.name), &codelet);
    EXPECT_NO_THROW(codelet.validate());
    for (const unsigned workers : {1U, 4U, 6U, 8U}) {
      EXPECT_NO_THROW(CodeImage({&codelet, 1}, {workers, kTile.memoryBytes}));
    }
  }
  EXPECT_THAT([] { builtinSource("none.S"); }, ThrowsMessage<Error>(HasSubstr("'none.S'")));
}

}  // namespace
}  // namespace tilesim
