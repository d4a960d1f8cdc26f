#include <algorithm>
#include <charconv>
#include <set>

#include <fmt/format.h>

#include "support/npy.hpp"
#include "tilesim/isa/error.hpp"

namespace tilesim {
namespace {

/// Reads the few Python literals that a header can hold.
class LiteralReader {
 public:
  explicit LiteralReader(std::string_view text) : rest_(text) {}

  [[noreturn]] static void fail(std::string_view expected) {
    throw Error(fmt::format("the .npy header is damaged: expected {}", expected));
  }

  bool take(std::string_view token) {
    skipSpace();
    if (!rest_.starts_with(token)) return false;
    rest_.remove_prefix(token.size());
    return true;
  }

  void expect(std::string_view token) {
    if (!take(token)) fail(fmt::format("'{}'", token));
  }

  /// Calls `item` for each of a comma-separated list, which may end in a comma.
  template <typename Item>
  void list(std::string_view open, std::string_view close, Item item) {
    expect(open);
    while (!take(close)) {
      item();
      if (!take(",")) return expect(close);
    }
  }

  std::string string() {
    const bool isDouble = take("\"");
    if (!isDouble && !take("'")) fail("a string");
    const std::size_t end = rest_.find(isDouble ? '"' : '\'');
    if (end == std::string_view::npos) fail("the end of a string");
    std::string text(rest_.substr(0, end));
    rest_.remove_prefix(end + 1);
    return text;
  }

  bool boolean() {
    if (take("True")) return true;
    if (!take("False")) fail("True or False");
    return false;
  }

  std::size_t dimension() {
    skipSpace();
    std::size_t value = 0;
    const auto [end, error] = std::from_chars(rest_.data(), rest_.data() + rest_.size(), value);
    if (error != std::errc{}) fail("a dimension from 0 to 2^64 - 1");
    rest_.remove_prefix(end - rest_.data());
    take("L");  // Python 2's long integers.
    return value;
  }

 private:
  void skipSpace() {
    rest_.remove_prefix(std::min(rest_.find_first_not_of(" \t\r\n"), rest_.size()));
  }

  std::string_view rest_;
};

}  // namespace

NpyHeader parseNpyHeader(std::string_view dictionary) {
  NpyHeader header;
  LiteralReader reader(dictionary);
  std::set<std::string> missing = {"descr", "fortran_order", "shape"};
  reader.list("{", "}", [&] {
    const std::string key = reader.string();
    if (missing.erase(key) == 0) LiteralReader::fail("descr, fortran_order and shape, once each");
    reader.expect(":");
    if (key == "descr") {
      if (reader.take("[")) throw Error("the array has named fields; save one field by itself");
      header.descr = reader.string();
    } else if (key == "fortran_order") {
      header.fortranOrder = reader.boolean();
    } else {
      reader.list("(", ")", [&] { header.shape.push_back(reader.dimension()); });
    }
  });
  if (!missing.empty()) LiteralReader::fail(fmt::format("the key '{}'", *missing.begin()));
  return header;
}

std::string formatNpyPreamble(const NpyHeader& header) {
  std::string dictionary =
      fmt::format("{{'descr': '{}', 'fortran_order': {}, 'shape': ({}{}), }}", header.descr,
                  header.fortranOrder ? "True" : "False", fmt::join(header.shape, ", "),
                  header.shape.size() == 1 ? "," : "");
  constexpr std::size_t kDataAlignment = 64;
  constexpr std::size_t kFixedBytes = kNpyMagic.size() + 4;  // Then the version and the length.
  dictionary.append(kDataAlignment - 1 - (kFixedBytes + dictionary.size()) % kDataAlignment, ' ');
  dictionary += '\n';
  const std::string versionAndLength = {1, 0, static_cast<char>(dictionary.size()),
                                        static_cast<char>(dictionary.size() >> 8)};
  return std::string(kNpyMagic) + versionAndLength + dictionary;
}

}  // namespace tilesim
