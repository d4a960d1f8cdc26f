#include "tilesim/codelets/copy.hpp"

#include "families/families.hpp"

namespace tilesim {

std::vector<Codelet> copyCodelets() {
  return {{.name = std::string(kCopyCodelet),
           .kind = VertexKind::MultiVertex,
           .source = builtinSource("copy.S"),
           .entry = "copy",
           .fields = {field::input("table", Type::UInt32)}}};
}

}  // namespace tilesim
