#pragma once

#include "semantics/row.hpp"

namespace tilesim::semantics {

/// Names a lane of the first source (x) or the second (y).
struct Pick {
  unsigned operand;
  unsigned lane;
};
constexpr Pick x(unsigned lane) { return {1, lane}; }
constexpr Pick y(unsigned lane) { return {2, lane}; }

/// The picks fill one register, from its lowest lane up.
template <Pick... Picks>
inline constexpr auto permute = [](auto& e) {
  constexpr unsigned kBits = 32 / sizeof...(Picks);
  unsigned offset = 0;
  const auto place = [&](Pick pick) {
    const Broadcast broadcast = kBits == 16 ? e.broadcast(pick.operand) : Broadcast::None;
    if (broadcast != Broadcast::None) pick.lane = broadcast == Broadcast::Upper ? 1 : 0;
    const auto lane = e.word(pick.operand) >> pick.lane * kBits & ((1U << kBits) - 1);
    return lane << std::exchange(offset, offset + kBits);
  };
  decltype(e.word(0)) result = 0U;
  ((result = result | place(Picks)), ...);
  e.write(0, result);
};

template <Pick... Picks>
inline constexpr auto permuteWords =
    [](auto& e) { writeWords(e, 0, std::array{e.word(Picks.operand, Picks.lane)...}); };

// clang-format off
template <typename B>
inline constexpr auto kPermuteRows = std::to_array<Row<B>>({
    {"sort4x16lo", "=m, m, m", Main, permute<x(0), y(0)>,             "16-bit lanes x0 y0"},
    {"sort4x16hi", "=m, m, m", Main, permute<x(1), y(1)>,             "16-bit lanes x1 y1"},
    {"roll16",     "=m, m, m", Main, permute<x(1), y(0)>,             "16-bit lanes x1 y0"},
    {"shuf8x8lo",  "=m, m, m", Main, permute<x(0), y(0), x(1), y(1)>, "Bytes x0 y0 x1 y1"},
    {"shuf8x8hi",  "=m, m, m", Main, permute<x(2), y(2), x(3), y(3)>, "Bytes x2 y2 x3 y3"},
    {"sort8x8lo",  "=m, m, m", Main, permute<x(0), x(2), y(0), y(2)>, "Bytes x0 x2 y0 y2"},
    {"sort8x8hi",  "=m, m, m", Main, permute<x(1), x(3), y(1), y(3)>, "Bytes x1 x3 y1 y3"},
    {"roll8r",     "=m, m, m", Main, permute<x(1), x(2), x(3), y(0)>, "Bytes x1 x2 x3 y0"},
    {"roll8l",     "=m, m, m", Main, permute<x(3), y(0), y(1), y(2)>, "Bytes x3 y0 y1 y2"},
    {"sort8",      "=m, m",    Main, permute<x(0), x(2), x(1), x(3)>, "Bytes x0 x2 x1 x3"},
    {"swap8",      "=m, m",    Main, permute<x(1), x(0), x(3), x(2)>, "Bytes x1 x0 x3 x2"},

    {"sort4x16lo", "=a, a|a:BU, a", Aux, permute<x(0), y(0)>,      "16-bit lanes x0 y0"},
    {"sort4x16hi", "=a, a|a:BL, a", Aux, permute<x(1), y(1)>,      "16-bit lanes x1 y1"},
    {"roll16",     "=a, a, a",      Aux, permute<x(1), y(0)>,      "16-bit lanes x1 y0"},
    {"sort4x32lo", "=A, A, A",      Aux, permuteWords<x(0), y(0)>, "32-bit lanes x0 y0"},
    {"sort4x32hi", "=A, A, A",      Aux, permuteWords<x(1), y(1)>, "32-bit lanes x1 y1"},
    {"roll32",     "=A, A, A",      Aux, permuteWords<x(1), y(0)>, "32-bit lanes x1 y0"},
});

template <typename B>
inline constexpr auto kAuxByteRows = onlyOn(generation::kIpu21, std::to_array<Row<B>>({
    {"shuf8x8lo",  "=a, a, a", Aux, permute<x(0), y(0), x(1), y(1)>, "Bytes x0 y0 x1 y1"},
    {"shuf8x8hi",  "=a, a, a", Aux, permute<x(2), y(2), x(3), y(3)>, "Bytes x2 y2 x3 y3"},
    {"sort8x8lo",  "=a, a, a", Aux, permute<x(0), x(2), y(0), y(2)>, "Bytes x0 x2 y0 y2"},
    {"sort8x8hi",  "=a, a, a", Aux, permute<x(1), x(3), y(1), y(3)>, "Bytes x1 x3 y1 y3"},
    {"roll8r",     "=a, a, a", Aux, permute<x(1), x(2), x(3), y(0)>, "Bytes x1 x2 x3 y0"},
    {"roll8l",     "=a, a, a", Aux, permute<x(3), y(0), y(1), y(2)>, "Bytes x3 y0 y1 y2"},
    {"sort8",      "=a, a",    Aux, permute<x(0), x(2), x(1), x(3)>, "Bytes x0 x2 x1 x3"},
    {"swap8",      "=a, a",    Aux, permute<x(1), x(0), x(3), x(2)>, "Bytes x1 x0 x3 x2"},
}));
// clang-format on

}  // namespace tilesim::semantics
