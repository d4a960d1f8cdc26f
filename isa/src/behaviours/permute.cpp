#include "behaviours/execution.hpp"
#include "behaviours/groups.hpp"

namespace tilesim {
namespace {

/// Names a lane of the first source (x) or the second (y).
struct Pick {
  unsigned operand;
  unsigned lane;
};
constexpr Pick x(unsigned lane) { return {1, lane}; }
constexpr Pick y(unsigned lane) { return {2, lane}; }

template <unsigned Bits>
Pair laneOf(const Execution& e, Pick pick) {
  const Broadcast broadcast = e.operand(pick.operand).broadcast;
  if (broadcast != Broadcast::None) pick.lane = broadcast == Broadcast::Upper ? 1 : 0;
  const unsigned offset = pick.lane * Bits;
  return e.word(pick.operand, offset / 32) >> offset % 32 & ((1ULL << Bits) - 1);
}

/// The picks fill the result from its lowest lane up.
template <unsigned Bits, Pick... Picks>
void permute(Execution& e) {
  Pair result = 0;
  unsigned offset = 0;
  for (const Pick pick : {Picks...}) {
    result |= laneOf<Bits>(e, pick) << offset;
    offset += Bits;
  }
  e.writeResult(result);
}

using enum Pipe;

// clang-format off
constexpr auto kPermuteRows = std::to_array<Opcode>({
  {"sort4x16lo", "=m, m, m",      Main, permute<16, x(0), y(0)>, "16-bit lanes x0 y0"},
  {"sort4x16hi", "=m, m, m",      Main, permute<16, x(1), y(1)>, "16-bit lanes x1 y1"},
  {"roll16",     "=m, m, m",      Main, permute<16, x(1), y(0)>, "16-bit lanes x1 y0"},
  {"shuf8x8lo",  "=m, m, m",      Main, permute<8, x(0), y(0), x(1), y(1)>, "Bytes x0 y0 x1 y1"},
  {"shuf8x8hi",  "=m, m, m",      Main, permute<8, x(2), y(2), x(3), y(3)>, "Bytes x2 y2 x3 y3"},
  {"sort8x8lo",  "=m, m, m",      Main, permute<8, x(0), x(2), y(0), y(2)>, "Bytes x0 x2 y0 y2"},
  {"sort8x8hi",  "=m, m, m",      Main, permute<8, x(1), x(3), y(1), y(3)>, "Bytes x1 x3 y1 y3"},
  {"roll8r",     "=m, m, m",      Main, permute<8, x(1), x(2), x(3), y(0)>, "Bytes x1 x2 x3 y0"},
  {"roll8l",     "=m, m, m",      Main, permute<8, x(3), y(0), y(1), y(2)>, "Bytes x3 y0 y1 y2"},
  {"sort8",      "=m, m",         Main, permute<8, x(0), x(2), x(1), x(3)>, "Bytes x0 x2 x1 x3"},
  {"swap8",      "=m, m",         Main, permute<8, x(1), x(0), x(3), x(2)>, "Bytes x1 x0 x3 x2"},

  {"sort4x16lo", "=a, a|a:BU, a", Aux,  permute<16, x(0), y(0)>, "16-bit lanes x0 y0"},
  {"sort4x16hi", "=a, a|a:BL, a", Aux,  permute<16, x(1), y(1)>, "16-bit lanes x1 y1"},
  {"roll16",     "=a, a, a",      Aux,  permute<16, x(1), y(0)>, "16-bit lanes x1 y0"},
  {"sort4x32lo", "=A, A, A",      Aux,  permute<32, x(0), y(0)>, "32-bit lanes x0 y0"},
  {"sort4x32hi", "=A, A, A",      Aux,  permute<32, x(1), y(1)>, "32-bit lanes x1 y1"},
  {"roll32",     "=A, A, A",      Aux,  permute<32, x(1), y(0)>, "32-bit lanes x1 y0"},
});
// clang-format on

}  // namespace

std::span<const Opcode> permuteInstructions() { return kPermuteRows; }

}  // namespace tilesim
