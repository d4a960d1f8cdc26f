#pragma once

#include <string>
#include <string_view>

#include "tilesim/isa/program.hpp"
#include "tilesim/sim/assembly_files.hpp"

namespace tilesim {

/// Passes each file through `cpp`, and makes the results the codelet's sources.
void preprocessInto(Codelet& codelet, const AssemblyFiles& files, const Target& target);

inline constexpr std::string_view kVertexPrefix = "__runCodelet_";

/// The label of the code that `name` means: itself, or else the symbol that Poplar gives to the
/// vertex with that C++ name. An empty name means the only entry. An `Error` lists the near ones.
std::string findEntry(const Program& program, std::string_view name);

/// What to call a label: "poprand::Uniform<half>" for "__runCodelet_poprand__Uniform___half".
std::string entryNameOf(std::string_view label);

}  // namespace tilesim
