#include <algorithm>
#include <utility>

#include <fmt/core.h>

#include "families/families.hpp"
#include "tilesim/codelets/variants.hpp"

namespace tilesim {
namespace {

constexpr unsigned kGrain = 4;

struct Pair {
  Type from;
  Type to;

  bool operator==(const Pair&) const = default;
};

bool isInteger(Type type) { return !isReal(type) && type != Type::Bool; }

bool isQuarterPartner(Type type) { return isReal(type) || (isInteger(type) && sizeOf(type) == 1); }

bool keepsBits(Type from, Type to) {
  if (from == to) return from != Type::Quarter;
  return !isReal(from) && isInteger(to) && sizeOf(from) == sizeOf(to);
}

Type withoutSynonyms(Type type) { return type == Type::Char ? Type::Int8 : type; }

/// The pair whose codelet does the same. Signs matter only to widening, and to and from reals.
Pair representative(Type from, Type to) {
  if (from == Type::Bool) from = Type::UInt8;
  if (isReal(from) || isReal(to)) return {withoutSynonyms(from), withoutSynonyms(to)};
  return {sizeOf(to) > sizeOf(from) ? withoutSynonyms(from) : unsignedOfSize(sizeOf(from)),
          to == Type::Bool ? to : unsignedOfSize(sizeOf(to))};
}

std::string nameOf(Pair pair) {
  return fmt::format("Cast<{},{}>", spell(pair.from), spell(pair.to));
}

SymbolTable symbolsOf(Pair pair) {
  SymbolTable symbols = {{"RESULT_BOOL", pair.to == Type::Bool}};
  for (const auto& [side, type] : {std::pair("SOURCE", pair.from), std::pair("RESULT", pair.to)}) {
    symbols[side + std::string("_BYTES")] = sizeOf(type);
    symbols[side + std::string("_SIGNED")] = isSignedInteger(type);
    symbols[side + std::string("_REAL")] = isReal(type);
  }
  return symbols;
}

Codelet declare(Pair pair) {
  Codelet codelet{.name = nameOf(pair),
                  .fields = {field::shares("shares", "result", kGrain),
                             field::input("source", pair.from), field::output("result", pair.to)}};
  const bool toHalf = pair == Pair{Type::Float, Type::Half};
  if (toHalf || pair == Pair{Type::Half, Type::Float}) {
    codelet.source = toHalf ? builtinSource("float_to_half.S", {{"SHORT", 0}})
                            : builtinSource("half_to_float.S");
    codelet.entry = "apart";
    codelet.separation = {"source", "result", "anywhere"};
    return codelet;
  }
  codelet.source = builtinSource("cast.S", symbolsOf(pair));
  codelet.entry = "cast";
  if (pair.from == Type::Quarter) codelet.fields.push_back(metadataField("sourceMetadata"));
  if (pair.to == Type::Quarter) codelet.fields.push_back(metadataField("resultMetadata"));
  return codelet;
}

}  // namespace

bool canCast(Type from, Type to) {
  if (from == Type::Quarter || to == Type::Quarter) {
    return isQuarterPartner(from) && isQuarterPartner(to);
  }
  return sizeOf(to) == 8 ? !isReal(from) : sizeOf(from) < 8;
}

const Codelet* castCodelet(Type from, Type to) {
  return keepsBits(from, to) ? nullptr : &builtinCodelet(nameOf(representative(from, to)));
}

std::vector<Codelet> castCodelets() {
  std::vector<Codelet> all = {{.name = std::string(kShortCastCodelet),
                               .kind = VertexKind::Vertex,
                               .source = builtinSource("float_to_half.S", {{"SHORT", 1}}),
                               .entry = "anywhere",
                               .fields = {field::input("source", Type::Float),
                                          field::output("result", Type::Half, Layout::Span)}}};
  for (const Type from : allTypes()) {
    for (const Type to : allTypes()) {
      const Pair pair{from, to};
      if (canCast(from, to) && !keepsBits(from, to) && representative(from, to) == pair) {
        all.push_back(declare(pair));
      }
    }
  }
  return all;
}

}  // namespace tilesim
