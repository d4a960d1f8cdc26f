#pragma once

#include <string_view>

// It is not installed.
namespace tilesim {

/// Some editors start a UTF-8 file with one.
inline std::string_view withoutByteOrderMark(std::string_view text) {
  constexpr std::string_view kMark = "\xEF\xBB\xBF";
  return text.substr(text.starts_with(kMark) ? kMark.size() : 0);
}

}  // namespace tilesim
