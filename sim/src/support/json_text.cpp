#include "support/json_text.hpp"

#include <fmt/core.h>

#include "support/parse.hpp"

namespace tilesim {

void interpretJson(std::string_view text, std::string_view kind,
                   const std::function<void(const nlohmann::json&)>& interpret) {
  refuseUtf16(text);
  constexpr int kMostLevels = 16;
  const auto limitDepth = [](int depth, nlohmann::json::parse_event_t /*event*/,
                             const nlohmann::json& /*item*/) {
    if (depth > kMostLevels) throw Error(fmt::format("it nests past {} deep", depth - 1));
    return true;
  };
  try {
    interpret(nlohmann::json::parse(text, limitDepth));
  } catch (const nlohmann::json::exception& error) {
    const std::string_view message = error.what();  // "[json.exception.NAME.NUMBER] cause"
    throw Error(fmt::format("this is not {}:{}", kind, message.substr(message.find(' '))));
  }
}

void requireFormat(const nlohmann::json& object, int format) {
  if (object.at("format") == format) return;
  throw unknownFormat(object["format"].dump(), format);
}

}  // namespace tilesim
