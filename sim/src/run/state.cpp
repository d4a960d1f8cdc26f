#include "run/state.hpp"

#include <array>

#include <fmt/core.h>

#include "run/notes.hpp"
#include "support/names.hpp"
#include "support/parse.hpp"

namespace tilesim {
namespace {

/// "x", "x[2:7]", "x[2:]" or "x[:7]"
BufferPart parsePart(std::string_view text) {
  const std::size_t open = text.find('[');
  BufferPart part{std::string(text.substr(0, open))};
  if (open == std::string_view::npos) return part;
  const std::size_t colon = text.find(':', open);
  if (colon == std::string_view::npos || !text.ends_with(']')) {
    throw Error("a part of a buffer is written NAME[BEGIN:END]");
  }
  const std::string_view begin = text.substr(open + 1, colon - open - 1);
  const std::string_view end = text.substr(colon + 1, text.size() - colon - 2);
  if (!begin.empty()) part.begin = parseUnsigned(begin);
  if (!end.empty()) part.end = parseUnsigned(end, part.begin);
  return part;
}

template <Layout How>
StateField parseBuffer(std::string_view text) {
  return BufferField{How, parsePart(text)};
}

template <Type Element>
StateField parseNumber(std::string_view text) {
  const Scalar value = parseScalar(text);
  value.bitsAs(Element);  // Refuses one that does not fit.
  return NumberField{Element, value, noteOnRange("the field", parseReal(text), Element)};
}

template <Type Element>
StateField parseCount(std::string_view text) {
  return CountField{Element, parsePart(text)};
}

struct FieldKind {
  std::string_view name;
  StateField (*parse)(std::string_view);
};

constexpr auto kKinds = std::to_array<FieldKind>({
    {"ptr", parseBuffer<Layout::Pointer>},
    {"span", parseBuffer<Layout::Span>},
    {"spans", parseBuffer<Layout::SpanList>},
    {"short-span", parseBuffer<Layout::ShortSpan>},
    {"ptr128", parseBuffer<Layout::ScaledPointer128>},
    {"count", parseCount<Type::UInt32>},
    {"count16", parseCount<Type::UInt16>},
    {"f16", parseNumber<Type::Half>},
    {"f32", parseNumber<Type::Float>},
    {"i8", parseNumber<Type::Int8>},
    {"i16", parseNumber<Type::Int16>},
    {"i32", parseNumber<Type::Int32>},
    {"i64", parseNumber<Type::Int64>},
    {"u8", parseNumber<Type::UInt8>},
    {"u16", parseNumber<Type::UInt16>},
    {"u32", parseNumber<Type::UInt32>},
    {"u64", parseNumber<Type::UInt64>},
});

StateField parseField(std::string_view text) {
  const std::size_t colon = text.find(':');
  if (colon == std::string_view::npos) throw Error("expected KIND:VALUE, such as ptr:in or u32:7");
  return findNamed("kind of field", trim(text.substr(0, colon)), kKinds, &FieldKind::name)
      .parse(trim(text.substr(colon + 1)));
}

}  // namespace

std::vector<StateField> parseState(std::string_view text) {
  std::vector<StateField> fields;
  for (const std::string_view item : splitList(text)) {
    fields.push_back(inContext(fmt::format("'{}'", item), [&] { return parseField(item); }));
  }
  return fields;
}

}  // namespace tilesim
