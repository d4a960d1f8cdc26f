#pragma once

#include <string_view>

namespace tilesim::assembly {

/// Fails if `name` is an instruction or a "$register" that only the real chip has.
void refuseIfNotModelled(std::string_view name);

}  // namespace tilesim::assembly
