#pragma once

#include <cstring>
#include <map>
#include <string>
#include <vector>

#include <gmock/gmock.h>

#include "tilesim/sim/session.hpp"

namespace tilesim::ir {

inline const TensorType kHalves = {Type::Half, {40}};
inline const TensorType kFlag = {Type::Bool, {}};
inline const TensorType kCount = {Type::Int32, {}};

inline SessionOptions smallChip(RngState state = RngState::Managed) {
  return {.target = {.tiles = 3},
          .simulation = {.threads = 1},
          .floatMode = {.stochasticRounding = true},
          .seed = 0x7'FFFF'FFFE,
          .rngState = state};
}

template <typename T>
void write(Session& session, const Value& value, const std::vector<T>& elements) {
  session.write(value, std::as_bytes(std::span(elements)));
}

template <typename T>
void write(Session& session, const Value& value, const std::vector<T>& elements, unsigned replica) {
  session.write(value, std::as_bytes(std::span(elements)), replica);
}

/// A list for each replica.
template <typename T>
std::vector<std::vector<T>> read(Session& session, const Value& value) {
  const std::vector<std::byte> bytes = session.read(value);
  const std::size_t bytesEach = value.size() * sizeOf(value.type());
  std::vector<std::vector<T>> lists(bytes.size() / bytesEach,
                                    std::vector<T>(bytesEach / sizeof(T)));
  for (std::size_t i = 0; i < lists.size(); ++i)
    std::memcpy(lists[i].data(), &bytes[i * bytesEach], bytesEach);
  return lists;
}

/// How often the steps with that in their names ran.
inline std::uint64_t timesRun(const RunStatistics& run, const std::string& part) {
  std::uint64_t count = 0;
  for (const StepStatistics& step : run.steps)
    count += step.name.find(part) == std::string::npos ? 0 : step.count;
  return count;
}

inline auto failsWith(const std::string& text) {
  return testing::ThrowsMessage<Error>(testing::HasSubstr(text));
}

}  // namespace tilesim::ir
