#include "ops/quarter_metadata.hpp"

#include <string>

#include "support/parse.hpp"

namespace tilesim {

std::uint8_t metadataByte(const OptionValues& options, std::string_view option) {
  return static_cast<std::uint8_t>(options.read(
      option, [](const Setting& value) { return value.scalar().bitsAs(Type::UInt8); }));
}

Tensor addMetadata(const BuildCall& call, std::string_view option) {
  Tensor metadata = call.graph.addConstant(Type::UInt8, {}, metadataByte(call.options, option),
                                           std::string(option));
  call.graph.setTileMapping(metadata, 0);
  return metadata;
}

}  // namespace tilesim
