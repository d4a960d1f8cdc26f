#pragma once

#include <initializer_list>
#include <string>
#include <utility>
#include <vector>

#include <fmt/core.h>
#include <gmock/gmock.h>

#include "tilesim/isa/assembler.hpp"

namespace tilesim::test {

inline Program assembled(const std::string& text, const AssemblyOptions& options = {}) {
  return assemble(std::vector<Source>{{"t.S", text}}, options);
}

/// The disassembly, with " / " between bundles.
inline std::string codeOf(const Program& program) {
  std::string code;
  for (const Bundle& bundle : program.bundles)
    code += (code.empty() ? "" : " / ") + disassemble(bundle);
  return code;
}

/// In hexadecimal, from the first byte of data to the last.
inline std::string dataOf(const Program& program) {
  std::string hex;
  for (const DataSegment& segment : program.data) {
    hex.resize(std::size_t{2} * (segment.address - program.data.front().address), '-');
    for (const std::byte byte : segment.bytes)
      hex += fmt::format("{:02x}", std::to_integer<int>(byte));
  }
  return hex;
}

inline std::string dataOf(const std::string& text, const AssemblyOptions& options = {}) {
  return dataOf(assembled(".data\n" + text, options));
}

/// The error message, or else the code.
inline std::string outcomeOf(const std::vector<Source>& sources,
                             const AssemblyOptions& options = {}) {
  try {
    return "assembles to: " + codeOf(assemble(sources, options));
  } catch (const AssemblyError& error) {
    return error.what();
  }
}

inline std::string outcomeOf(const std::string& text, const AssemblyOptions& options = {}) {
  return outcomeOf(std::vector<Source>{{"t.S", text}}, options);
}

/// Each source, with what it should give.
using Cases = std::initializer_list<std::pair<std::string, std::string>>;

inline void expectCode(Cases cases) {
  for (const auto& [text, code] : cases)
    EXPECT_EQ(outcomeOf(text), "assembles to: " + code) << text;
}

/// The messages must start with the file's name and then the text given.
inline void expectErrors(Cases cases) {
  for (const auto& [text, message] : cases) {
    EXPECT_THAT(outcomeOf(text), testing::StartsWith("t.S:" + message)) << text.substr(0, 200);
  }
}

}  // namespace tilesim::test
