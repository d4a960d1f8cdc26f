#include "tilesim/isa/assembler.hpp"

#include <algorithm>
#include <set>

#include "assembler/expander.hpp"
#include "assembler/linker.hpp"
#include "tilesim/isa/aliases.hpp"
#include "tilesim/isa/default_float_mode.hpp"

namespace tilesim {
namespace {

using Names = std::set<std::string, std::less<>>;

/// What the objects use, and none of them shares.
Names lackedBy(const std::deque<assembly::Object>& objects) {
  Names lacked;
  for (const assembly::Object& object : objects) {
    for (const auto& [name, symbol] : object.symbols.table()) {
      if (symbol.isWanted()) lacked.insert(name);
    }
  }
  for (const assembly::Object& object : objects) {
    for (const auto& [name, symbol] : object.symbols.table()) {
      if (symbol.isShared() && symbol.definition) lacked.erase(name);
    }
  }
  return lacked;
}

/// It is read apart from the program, so that one which is not needed leaves no trace there.
bool suppliesAny(const Source& source, const AssemblyOptions& options, const Names& names) {
  assembly::Diagnostics diagnostics;
  assembly::Object object(diagnostics);
  assembly::expand(source, options, diagnostics, object);
  return std::ranges::any_of(object.symbols.table(), [&](const auto& entry) {
    return entry.second.isShared() && entry.second.definition && names.contains(entry.first);
  });
}

Program assembleInto(std::deque<assembly::Object>& objects, assembly::Diagnostics& diagnostics,
                     std::span<const Source> sources, const AssemblyOptions& options) {
  const DefaultFloatMode hostMode;
  const auto add = [&](const Source& source) {
    assembly::expand(source, options, diagnostics, objects.emplace_back(diagnostics));
  };
  std::ranges::for_each(sources, add);
  // What is added may itself lack something.
  for (Names lacked = lackedBy(objects); !lacked.empty(); lacked = lackedBy(objects)) {
    const auto member = std::ranges::find_if(options.library, [&](const Source& source) {
      return suppliesAny(source, options, lacked);
    });
    if (member == options.library.end()) break;
    add(*member);
  }
  return assembly::link(objects, diagnostics);
}

}  // namespace

Program assemble(std::span<const Source> sources, const AssemblyOptions& options) {
  assembly::Diagnostics diagnostics;
  std::deque<assembly::Object> objects;
  return assembleInto(objects, diagnostics, sources, options);
}

AliasTable findAliases(std::span<const Source> sources, const AssemblyOptions& options) {
  assembly::Diagnostics diagnostics;
  std::deque<assembly::Object> objects;
  assembleInto(objects, diagnostics, sources, options);
  AliasTable table;
  for (const assembly::Object& object : objects) {
    const std::size_t first = table.definitions.size();
    table.definitions.insert(table.definitions.end(), object.aliases.begin(), object.aliases.end());
    for (const assembly::Section* section : object.layout) {
      for (const assembly::WrittenBundle& bundle : section->bundles) {
        table.inForce[*section->start + bundle.offset] = {first, first + bundle.aliases};
      }
    }
  }
  return table;
}

Aliases AliasTable::at(Address bundle) const {
  Aliases aliases;
  const auto found = inForce.find(bundle);
  if (found == inForce.end()) return aliases;
  for (auto [i, last] = found->second; i < last; ++i) {
    aliases.insert_or_assign(definitions[i].first, definitions[i].second);
  }
  return aliases;
}

}  // namespace tilesim
