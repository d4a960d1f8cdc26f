#include "run/vertex_state.hpp"

#include <algorithm>
#include <array>

#include <fmt/core.h>

#include "run/notes.hpp"
#include "support/parse.hpp"
#include "support/text.hpp"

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

bool overlap(const BufferPart& a, const BufferPart& b) {
  return a.buffer == b.buffer && a.begin < b.end.value_or(SIZE_MAX) &&
         b.begin < a.end.value_or(SIZE_MAX);
}

/// Nothing says which buffers a codelet writes, so it may write them all. A graph lets only one
/// field claim an element, though, so a second that leads to the same memory counts as an input.
Access accessOf(const BufferPart& part, const CodeletBuffer& buffer,
                std::span<const StateField> earlier) {
  const bool isClaimed = std::ranges::any_of(earlier, [&](const StateField& field) {
    const auto* other = std::get_if<BufferField>(&field);
    return other != nullptr && overlap(other->part, part);
  });
  if (isClaimed) return Access::Input;
  return buffer.isResult && !buffer.contents ? Access::Output : Access::InOut;
}

/// Each buffer gets the best place there is, since nothing says what the codelet needs. A slice
/// or a row must stay where it is, however it is aligned.
TensorField declareTensor(const BufferField& field, const CodeletBuffer& buffer,
                          std::span<const StateField> earlier) {
  const bool isAligned = field.layout != Layout::SpanList &&
                         field.part.begin * sizeOf(buffer.declared.type) % kQuadBytes == 0;
  return {.access = accessOf(field.part, buffer, earlier),
          .type = buffer.declared.type,
          .layout = field.layout,
          .alignment = isAligned ? kQuadBytes : sizeOf(buffer.declared.type),
          .ownElements = true};
}

}  // namespace

std::vector<StateField> parseState(std::string_view text) {
  std::vector<StateField> fields;
  for (const std::string_view item : splitList(text)) {
    fields.push_back(inContext(fmt::format("'{}'", item), [&] { return parseField(item); }));
  }
  return fields;
}

std::size_t findBuffer(std::span<const CodeletBuffer> buffers, std::string_view name) {
  const auto found = std::ranges::find(buffers, name, &CodeletBuffer::name);
  if (found == buffers.end())
    throw unknownName("buffer", name, namesOf(buffers, &CodeletBuffer::name));
  return found - buffers.begin();
}

std::vector<Field> declareFields(std::span<const StateField> state,
                                 std::span<const CodeletBuffer> buffers) {
  std::vector<Field> fields;
  const auto isFree = [&](const std::string& name) {
    return !name.starts_with("field") && std::ranges::count(fields, name, &Field::name) == 0;
  };
  for (std::size_t i = 0; i < state.size(); ++i) {
    const std::string byPlace = fmt::format("field{}", i + 1);
    if (const auto* field = std::get_if<BufferField>(&state[i])) {
      const CodeletBuffer& buffer = buffers[findBuffer(buffers, field->part.buffer)];
      fields.push_back({isFree(buffer.name) ? buffer.name : byPlace,
                        declareTensor(*field, buffer, state.first(i))});
    } else if (const auto* count = std::get_if<CountField>(&state[i])) {
      fields.push_back(field::scalar(byPlace, count->type));
    } else {
      fields.push_back(field::scalar(byPlace, std::get<NumberField>(state[i]).type));
    }
  }
  return fields;
}

std::string_view nameOf(VertexKind kind) {
  if (kind == VertexKind::Vertex) return "vertex";
  return kind == VertexKind::MultiVertex ? "multi" : "supervisor";
}

}  // namespace tilesim
