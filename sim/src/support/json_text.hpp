#pragma once

#include <functional>
#include <string_view>

#include <nlohmann/json.hpp>

namespace tilesim {

/// Parses the text and passes it on. A missing key or a wrong type, there too, becomes an `Error`
/// that says it is not `kind`: "a summary".
void interpretJson(std::string_view text, std::string_view kind,
                   const std::function<void(const nlohmann::json&)>& interpret);

/// Throws unless the object's "format" is that.
void requireFormat(const nlohmann::json& object, int format);

}  // namespace tilesim
