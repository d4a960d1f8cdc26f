#pragma once

#include <string>
#include <string_view>

namespace tilesim {

/// The text as a JSON string, on one line. Bytes that are not UTF-8 become U+FFFD.
std::string quote(std::string_view text);

}  // namespace tilesim
