#include "quoting.hpp"

#include <nlohmann/json.hpp>

namespace tilesim {

std::string quote(std::string_view text) {
  return nlohmann::json(text).dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
}

}  // namespace tilesim
