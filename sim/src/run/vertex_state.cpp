#include "run/vertex_state.hpp"

#include <algorithm>
#include <array>

#include <fmt/core.h>

#include "run/notes.hpp"
#include "support/parse.hpp"
#include "support/text.hpp"

namespace tilesim {
namespace {

/// "x", "x[2:7]", "x[2:]", "x[:7]" or "x[*]"
BufferPart parsePart(std::string_view text) {
  const std::size_t open = text.find('[');
  BufferPart part{std::string(text.substr(0, open))};
  if (open == std::string_view::npos) return part;
  part.eachRow = text.substr(open) == "[*]";
  if (part.eachRow) return part;
  const std::size_t colon = text.find(':', open);
  if (colon == std::string_view::npos || !text.ends_with(']')) {
    throw Error("a part of a buffer is written NAME[BEGIN:END], and each of its rows NAME[*]");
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

template <unsigned Alignment>
StateField parseVectorList(std::string_view text) {
  return VectorListField{parsePart(text), Alignment};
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
    {"vector-list", parseVectorList<0>},
    {"vector-list4", parseVectorList<4>},
    {"vector-list8", parseVectorList<8>},
    {"vector-list16", parseVectorList<16>},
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

/// A graph lets only one field claim an element, so a second that leads to the same memory counts
/// as an input.
Access accessOf(const BufferPart& part, const CodeletBuffer& buffer,
                std::span<const StateField> earlier) {
  const bool isClaimed = std::ranges::any_of(earlier, [&](const StateField& field) {
    const auto* other = std::get_if<BufferField>(&field);
    return other != nullptr && overlap(other->part, part);
  });
  return isClaimed ? Access::Input : buffer.access();
}

/// Each buffer gets the best place there is, since nothing says what the codelet needs. A slice
/// or a row must stay where it is, however it is aligned.
TensorField declareTensor(const BufferField& field, const CodeletBuffer& buffer,
                          std::span<const StateField> earlier) {
  const std::size_t start =
      buffer.address.value_or(0) + field.part.begin * sizeOf(buffer.declared.type);
  const bool isAligned = field.layout != Layout::SpanList && start % kQuadBytes == 0;
  return {.access = accessOf(field.part, buffer, earlier),
          .type = buffer.declared.type,
          .layout = field.layout,
          .alignment = isAligned ? kQuadBytes : sizeOf(buffer.declared.type),
          .ownElements = true};
}

/// A field that the binder works out, as so many plain numbers.
ScalarField declareNumbers(const StateField& field) {
  if (const auto* count = std::get_if<CountField>(&field)) return {count->type};
  if (const auto* number = std::get_if<NumberField>(&field)) return {number->type};
  const auto* pointer = std::get_if<BufferField>(&field);
  if (pointer == nullptr || pointer->layout == Layout::Span) return {Type::UInt32, 2};
  return {pointer->layout == Layout::ScaledPointer128 ? Type::UInt16 : Type::UInt32};
}

class StateResolver {
 public:
  StateResolver(const VertexState& given, std::span<const CodeletBuffer> buffers)
      : given_(given), names_(namesOf(buffers, &CodeletBuffer::name)), resolved_(given) {
    for (const StateStruct& each : given.structs) {
      if (std::ranges::count(names_, each.name) > 0)
        throw Error(fmt::format("two buffers or structs are called '{}'", each.name));
      names_.push_back(each.name);
    }
  }

  VertexState resolve() && {
    for (const StateField& field : given_.allFields()) checkPart(field);
    for (StateField& field : resolved_.fields) {
      if (const BufferPart* part = partOf(field); part != nullptr && part->eachRow) {
        throw Error(
            fmt::format("the state has a fixed size, so {}[*] must go in a struct", part->buffer));
      }
      addTable(field, /*isInStruct=*/false);
    }
    for (StateStruct& each : resolved_.structs) {
      for (StateField& field : each.fields) addTable(field, /*isInStruct=*/true);
    }
    std::ranges::move(tables_, std::back_inserter(resolved_.structs));
    return std::move(resolved_);
  }

 private:
  void checkPart(const StateField& field) const {
    const BufferPart* const part = partOf(field);
    if (part == nullptr) return;
    if (std::ranges::count(names_, part->buffer) == 0)
      throw unknownName("buffer", part->buffer, names_);
    const bool isWhole = part->begin == 0 && !part->end && !part->eachRow;
    if (!isWhole && given_.findStruct(part->buffer) != nullptr)
      throw Error(fmt::format("'{}' is a struct, which has no slices or rows", part->buffer));
  }

  /// The rows of a buffer, or what the fields of a struct lead to.
  std::vector<BufferPart> rowsOf(const BufferPart& list) const {
    if (list.eachRow) {
      throw Error(
          fmt::format("a list has all the rows already, so write {0} and not {0}[*]", list.buffer));
    }
    const StateStruct* const found = given_.findStruct(list.buffer);
    if (found == nullptr) return {{list.buffer, list.begin, list.end, true}};
    std::vector<BufferPart> rows;
    for (const StateField& field : found->fields) {
      const auto* row = std::get_if<BufferField>(&field);
      if (row == nullptr || given_.findStruct(row->part.buffer) != nullptr) {
        throw Error(fmt::format("to be a list, '{}' must have only pointers or spans of buffers",
                                list.buffer));
      }
      rows.push_back(row->part);
    }
    return rows;
  }

  /// Makes a list lead to a new struct, which has a field for each of its rows.
  void addTable(StateField& field, bool isInStruct) {
    const auto replace = [&](BufferPart& list, auto fieldFor) {
      StateStruct table{.name = fmt::format("list {} of {}", tables_.size() + 1, list.buffer),
                        .isImplied = true};
      for (const BufferPart& row : rowsOf(list)) table.fields.emplace_back(fieldFor(row));
      list = {table.name};
      tables_.push_back(std::move(table));
    };
    if (auto* list = std::get_if<VectorListField>(&field)) {
      replace(list->part, [&](const BufferPart& row) { return DeltaField{row, list->alignment}; });
    }
    auto* spans = std::get_if<BufferField>(&field);
    if (spans == nullptr || spans->layout != Layout::SpanList) return;
    if (!isInStruct && given_.findStruct(spans->part.buffer) == nullptr) return;
    replace(spans->part, [](const BufferPart& row) { return BufferField{Layout::Span, row}; });
    spans->layout = Layout::Span;
  }

  const VertexState& given_;
  Names names_;
  VertexState resolved_;
  std::vector<StateStruct> tables_;
};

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

const BufferPart* partOf(const StateField& field) {
  return std::visit(
      [](const auto& kind) -> const BufferPart* {
        if constexpr (requires { kind.part; }) return &kind.part;
        return nullptr;
      },
      field);
}

const StateStruct* VertexState::findStruct(std::string_view name) const {
  const auto found = std::ranges::find(structs, name, &StateStruct::name);
  return found == structs.end() ? nullptr : &*found;
}

std::vector<StateField> VertexState::allFields() const {
  std::vector<StateField> all = fields;
  for (const StateStruct& each : structs) std::ranges::copy(each.fields, std::back_inserter(all));
  return all;
}

VertexState resolveState(const VertexState& state, std::span<const CodeletBuffer> buffers) {
  return StateResolver(state, buffers).resolve();
}

std::vector<Field> declareFields(const VertexState& state, std::span<const CodeletBuffer> buffers) {
  std::vector<Field> fields;
  for (std::size_t i = 0; i < state.fields.size(); ++i) {
    const StateField& field = state.fields[i];
    const auto* pointer = std::get_if<BufferField>(&field);
    std::string name = pointer != nullptr ? pointer->part.buffer : "";
    const StateStruct* const target = state.findStruct(name);
    if (pointer == nullptr || (target != nullptr && target->isImplied) ||
        name.starts_with("field") || std::ranges::count(fields, name, &Field::name) > 0) {
      name = fmt::format("field{}", i + 1);
    }
    if (pointer == nullptr || target != nullptr) {
      fields.push_back({name, declareNumbers(field)});
    } else {
      const CodeletBuffer& buffer = buffers[findBuffer(buffers, pointer->part.buffer)];
      fields.push_back({name, declareTensor(*pointer, buffer, std::span(state.fields).first(i))});
    }
  }
  return fields;
}

std::string_view nameOf(VertexKind kind) {
  if (kind == VertexKind::Vertex) return "vertex";
  return kind == VertexKind::MultiVertex ? "multi" : "supervisor";
}

}  // namespace tilesim
