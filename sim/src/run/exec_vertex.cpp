#include "run/exec_vertex.hpp"

#include <algorithm>
#include <cstdint>

#include <fmt/core.h>

namespace tilesim {
namespace {

bool overlap(const BufferPart& a, const BufferPart& b) {
  return a.buffer == b.buffer && a.begin < b.end.value_or(SIZE_MAX) &&
         b.begin < a.end.value_or(SIZE_MAX);
}

/// Nothing says which buffers a codelet writes, so it may write them all. A graph lets only one
/// field claim an element, though, so a second that leads to the same memory counts as an input.
Access accessOf(const BufferPart& part, const ExecBuffer& buffer,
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
TensorField declareTensor(const BufferField& field, const ExecBuffer& buffer,
                          std::span<const StateField> earlier) {
  const bool isAligned =
      field.layout != Layout::SpanList && field.part.begin * sizeOf(buffer.type) % kQuadBytes == 0;
  return {.access = accessOf(field.part, buffer, earlier),
          .type = buffer.type,
          .layout = field.layout,
          .alignment = isAligned ? kQuadBytes : sizeOf(buffer.type),
          .ownElements = true};
}

/// The rows are along the buffer's last dimension.
Tensor asRows(const Tensor& part, const ExecBuffer& buffer, unsigned tile) {
  const std::size_t width = buffer.shape.size() > 1 ? buffer.shape.back() : part.numElements();
  if (width == 0) return part.reshape({0, 0});
  if (part.numElements() % width != 0) {
    throw Error(fmt::format("tile {} has {} elements of '{}', which are not whole rows of {}", tile,
                            part.numElements(), buffer.name, width));
  }
  return part.reshape({part.numElements() / width, width});
}

}  // namespace

std::vector<Field> declareFields(std::span<const StateField> state, const PlacedBuffers& buffers) {
  std::vector<Field> fields;
  const auto isFree = [&](const std::string& name) {
    return !name.starts_with("field") && std::ranges::count(fields, name, &Field::name) == 0;
  };
  for (std::size_t i = 0; i < state.size(); ++i) {
    const std::string byPlace = fmt::format("field{}", i + 1);
    if (const auto* field = std::get_if<BufferField>(&state[i])) {
      const ExecBuffer& buffer = buffers[buffers.find(field->part.buffer)];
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

void bindFields(Graph& graph, VertexRef vertex, unsigned tile, std::span<const Field> fields,
                std::span<const StateField> state, const PlacedBuffers& buffers) {
  for (std::size_t i = 0; i < state.size(); ++i) {
    const FieldRef target = vertex[fields[i].name];
    if (const auto* field = std::get_if<BufferField>(&state[i])) {
      const Tensor part = buffers.onTile(field->part, tile);
      const ExecBuffer& buffer = buffers[buffers.find(field->part.buffer)];
      graph.connect(target, field->layout == Layout::SpanList ? asRows(part, buffer, tile) : part);
    } else if (const auto* count = std::get_if<CountField>(&state[i])) {
      graph.setInitialValue(target, buffers.onTile(count->part, tile).numElements());
    } else {
      graph.setInitialValue(target, std::get<NumberField>(state[i]).value);
    }
  }
}

}  // namespace tilesim
