#include "tilesim/codelets/builtins.hpp"

#include <algorithm>
#include <array>
#include <iterator>
#include <utility>

#include <fmt/core.h>

#include "embedded_files.hpp"
#include "families/families.hpp"

namespace tilesim {
namespace {

constexpr std::array kFamilies = {
    &castCodelets,      &copyCodelets,     &elementwiseCodelets, &fillCodelets,
    &floatModeCodelets, &quantiseCodelets, &randomCodelets,      &matmulCodelets,
};

std::vector<Codelet> declareAll() {
  std::vector<Codelet> all;
  for (const auto family : kFamilies) std::ranges::move(family(), std::back_inserter(all));
  std::ranges::sort(all, {}, &Codelet::name);
  return all;
}

}  // namespace

std::span<const Codelet> builtinCodelets() {
  static const std::vector<Codelet> all = declareAll();
  return all;
}

const Codelet& builtinCodelet(std::string_view name) {
  const auto all = builtinCodelets();
  const auto found = std::ranges::find(all, name, &Codelet::name);
  if (found == all.end()) throw Error(fmt::format("there is no codelet called '{}'", name));
  return *found;
}

std::optional<Source> findBuiltinSource(std::string_view file) {
  const auto files = embeddedFiles();
  const auto found = std::ranges::find(files, file, &EmbeddedFile::name);
  if (found == files.end()) return std::nullopt;
  return Source{std::string(found->name), std::string(found->text), {}};
}

Source builtinSource(std::string_view file, SymbolTable symbols) {
  std::optional<Source> source = findBuiltinSource(file);
  if (!source) throw Error(fmt::format("there is no built-in file called '{}'", file));
  source->symbols = std::move(symbols);
  return *std::move(source);
}

std::vector<Source> sdkHeaders() {
  std::vector<Source> headers;
  for (const auto& [name, text] : embeddedFiles()) {
    if (name.find('/') != std::string_view::npos) {
      headers.push_back({std::string(name), std::string(text)});
    }
  }
  return headers;
}

}  // namespace tilesim
