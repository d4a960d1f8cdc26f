#pragma once

#include <string>
#include <string_view>

#include "tilesim/isa/error.hpp"

// Each must use its bytes or refuse them cleanly. Any exception that leaves one is a finding.
namespace tilesim {

void fuzzAssembler(std::string_view bytes);
void fuzzNpy(std::string_view bytes);
void fuzzTarget(std::string_view bytes);
void fuzzDiff(std::string_view bytes);
void fuzzRandomStates(std::string_view bytes);
void fuzzOnnx(std::string_view bytes);
void fuzzDebugger(std::string_view bytes);
void fuzzVertex(std::string_view bytes);

/// A model with one field changed. It is empty if the bytes are no model.
std::string mutateOnnx(std::string_view bytes, unsigned seed);

/// Returns whether the action ended without an `Error`.
bool accepts(const auto& action) {
  try {
    action();
    return true;
  } catch (const Error&) {
    return false;
  }
}

}  // namespace tilesim
