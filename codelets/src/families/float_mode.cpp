#include "families/families.hpp"
#include "tilesim/codelets/variants.hpp"

namespace tilesim {

std::vector<Codelet> floatModeCodelets() {
  return {{.name = std::string(kSetFloatModeCodelet),
           .kind = VertexKind::SupervisorVertex,
           .source = builtinSource("float_mode.S"),
           .entry = "setFloatMode",
           .fields = {field::scalar("control", Type::UInt32)}}};
}

}  // namespace tilesim
