#include <algorithm>
#include <bit>
#include <map>

#include <boost/icl/interval_set.hpp>
#include <fmt/core.h>

#include "graph/graph_data.hpp"
#include "run/vertex_state.hpp"
#include "support/shape.hpp"

namespace tilesim {
namespace {

constexpr unsigned kFullAddressBits = std::countr_zero(kAddressLimit);
constexpr unsigned kShortAddressBits = 20;
/// The two words of a vector list each have an address, and above it a byte of the count.
constexpr unsigned kListAddressBits = 24;

/// One field on one tile. It is its number, with bits of an address laid over that.
struct Cell {
  struct Pointer {
    std::string name;    // Of the buffer or struct.
    std::size_t offset;  // In bytes.
    /// The field has (address - base) / unit, in that many bits from `firstBit` up.
    unsigned bits = 32;
    unsigned unit = 1;
    Address base = 0;
    unsigned firstBit = 0;
  };

  unsigned bytes;
  unsigned alignment;
  std::uint64_t number = 0;
  std::optional<Pointer> pointer;
};

/// The cells as a naturally aligned C struct. Calls `visit(cell, offset)`, and returns its size.
std::size_t layOut(std::span<const Cell> cells, auto visit) {
  std::size_t end = 0;
  for (const Cell& cell : cells) {
    const std::size_t offset = roundUp(end, cell.alignment);
    visit(cell, offset);
    end = offset + cell.bytes;
  }
  return end;
}

std::uint64_t bitsOf(const Cell::Pointer& pointer, std::size_t address) {
  const auto refuse = [&](std::string_view why) {
    throw Error(fmt::format("a field leads to {:#x}, in '{}', {}", address, pointer.name, why));
  };
  if (address % pointer.unit != 0) refuse(fmt::format("and needs a multiple of {}", pointer.unit));
  const std::uint64_t scaled = (address - pointer.base) / pointer.unit;
  if (scaled >> pointer.bits != 0) refuse("which is too high for its short form");
  return scaled << pointer.firstBit;
}

/// A part on one tile.
struct TileExtent {
  std::string_view name;
  std::size_t begin;  // These two count elements, or the fields of a struct.
  std::size_t end;
  unsigned elementBytes;

  std::size_t count() const { return end - begin; }
  std::uint64_t countIn(unsigned bits, std::string_view holder) const {
    if (count() >> bits == 0) return count();
    throw Error(fmt::format("{} holds up to {} elements, not the {} of '{}'", holder,
                            (1U << bits) - 1, count(), name));
  }
};

class StateBinder {
 public:
  StateBinder(Graph& graph, const VertexState& state, std::span<const CodeletBuffer> buffers,
              std::span<const TileParts> parts)
      : graph_(graph), state_(state), buffers_(buffers), parts_(parts) {}

  /// Each is one variable, so that it has one address on all the tiles.
  const std::vector<TileParts>& addStructs(unsigned tiles) {
    for (const StateStruct& each : state_.structs) {
      std::vector<Interval> shares;
      for (unsigned tile = 0; tile < tiles; ++tile) {
        const std::size_t begin = shares.empty() ? 0 : shares.back().end;
        shares.push_back({begin, begin + layOut(cellsOf(each, tile), [](auto&, auto) {})});
      }
      const Tensor bytes =
          graph_.addVariable(Type::UInt8, {tiles == 0 ? 0 : shares.back().end}, each.name);
      GraphData::of(graph_).variables.back().address = each.address;
      const TileParts& parts = structs_.emplace_back(bytes.slices(shares));
      for (unsigned tile = 0; tile < tiles; ++tile) graph_.setTileMapping(parts[tile], tile);
    }
    return structs_;
  }

  void bind(VertexRef vertex, const Codelet& codelet, unsigned tile) {
    Indirection indirection;
    for (std::size_t i = 0; i < state_.fields.size(); ++i) {
      const FieldRef field = vertex[codelet.fields[i].name];
      if (std::holds_alternative<TensorField>(codelet.fields[i].kind)) {
        connect(field, std::get<BufferField>(state_.fields[i]), tile);
        continue;
      }
      const std::vector<Cell> cells = cellsOf(state_.fields[i], tile);
      graph_.setInitialValue(field, 0);
      indirection.patches.push_back({i, linked(cells, tile)});
    }
    for (std::size_t i = 0; i < structs_.size(); ++i) {
      const StateStruct& each = state_.structs[i];
      if (structs_[i][tile].numElements() == 0) continue;
      indirection.patches.push_back({structs_[i][tile], linked(cellsOf(each, tile), tile)});
      indirection.targets.push_back(
          {each.name, structs_[i][tile], {.type = Type::UInt8, .alignment = kQuadBytes}});
    }
    addTargets(indirection, tile);
    GraphData::of(graph_).indirections.emplace(vertex.index, std::move(indirection));
  }

 private:
  const Tensor& wholeOn(std::string_view name, unsigned tile) const {
    const StateStruct* const found = state_.findStruct(name);
    return found != nullptr ? structs_[found - state_.structs.data()][tile]
                            : parts_[findBuffer(buffers_, name)][tile];
  }

  /// One, or one for each row.
  std::vector<TileExtent> extentsOf(const BufferPart& part, unsigned tile) const {
    if (const StateStruct* const found = state_.findStruct(part.buffer)) {
      std::size_t fields = 0;
      for (const StateField& field : found->fields) {
        const BufferPart* const inner = partOf(field);
        fields += inner != nullptr && inner->eachRow ? extentsOf(*inner, tile).size() : 1;
      }
      return {{part.buffer, 0, fields, 1}};
    }
    const CodeletBuffer& buffer = buffers_[findBuffer(buffers_, part.buffer)];
    const std::size_t size = wholeOn(part.buffer, tile).numElements();
    const TileExtent all{part.buffer, part.begin, part.end.value_or(size),
                         sizeOf(buffer.declared.type)};
    if (std::max(all.begin, all.end) > size) {
      throw Error(fmt::format("the slice of '{}' goes past the {} elements that tile {} has of it",
                              part.buffer, size, tile));
    }
    return part.eachRow ? rowsOf(all, buffer, tile) : std::vector{all};
  }

  static std::vector<TileExtent> rowsOf(const TileExtent& all, const CodeletBuffer& buffer,
                                        unsigned tile) {
    const Shape& shape = buffer.declared.shape;
    std::size_t width = shape.size() > 1 ? shape.back() : all.count();
    if (buffer.halvingGrain != 0) {
      width = roundUp(ceilDiv(all.count(), 2), buffer.halvingGrain);
    } else if (width != 0 && all.count() % width != 0) {
      throw Error(fmt::format("tile {} has {} elements of '{}', which are not whole rows of {}",
                              tile, all.count(), buffer.name, width));
    }
    std::vector<TileExtent> rows;
    for (std::size_t begin = all.begin; begin < all.end; begin += width) {
      rows.push_back({all.name, begin, std::min(begin + width, all.end), all.elementBytes});
    }
    return rows;
  }

  /// The compiler lays out a field of the state that leads straight to a buffer.
  void connect(const FieldRef& target, const BufferField& field, unsigned tile) {
    BufferPart part = field.part;
    part.eachRow = field.layout == Layout::SpanList;
    std::vector<Tensor> tensors;
    for (const TileExtent& extent : extentsOf(part, tile)) {
      tensors.push_back(wholeOn(part.buffer, tile).slice(extent.begin, extent.end));
    }
    part.eachRow ? graph_.connect(target, tensors) : graph_.connect(target, tensors.front());
  }

  static Cell::Pointer pointerTo(const TileExtent& extent) {
    return {std::string(extent.name), extent.begin * extent.elementBytes};
  }

  static Cell cellOf(const BufferField& field, const TileExtent& extent) {
    Cell cell{4, 4, 0, pointerTo(extent)};
    if (field.layout == Layout::Span) {
      cell.bytes = 8;
      cell.number = std::uint64_t{extent.count()} << 32;
    } else if (field.layout == Layout::ShortSpan) {
      cell.number = extent.countIn(32 - kShortAddressBits, "a short span") << kShortAddressBits;
      cell.pointer->bits = kShortAddressBits;
    } else if (field.layout == Layout::ScaledPointer128) {
      cell.bytes = cell.alignment = 2;
      cell.pointer->bits = 16;
      cell.pointer->unit = kQuadBytes;
    }
    return cell;
  }

  static Cell cellOf(const CountField& field, const TileExtent& extent) {
    return {sizeOf(field.type), sizeOf(field.type), Scalar(extent.count()).bitsAs(field.type)};
  }

  /// The offsets are wide enough for all of memory, so its start serves as every list's base.
  static Cell cellOf(const VectorListField& /*field*/, const TileExtent& table) {
    const std::uint64_t rows = table.countIn(16, "a vector list");
    Cell cell{8, 4, kMemoryBase | rows >> 8 << kListAddressBits, pointerTo(table)};
    cell.number |= (rows & 0xFF) << (32 + kListAddressBits);
    cell.pointer->firstBit = 32;
    return cell;
  }

  static Cell cellOf(const DeltaField& field, const TileExtent& row) {
    Cell cell{4, 4, 0, pointerTo(row)};
    Cell::Pointer& offset = *cell.pointer;
    offset.unit = std::max(field.alignment, row.elementBytes);
    offset.bits = kFullAddressBits - std::countr_zero(offset.unit);
    offset.base = kMemoryBase;
    cell.number = row.countIn(32 - offset.bits, "a row of this vector list") << offset.bits;
    return cell;
  }

  std::vector<Cell> cellsOf(const StateField& any, unsigned tile) const {
    std::vector<Cell> cells;
    std::visit(
        [&]<typename Kind>(const Kind& field) {
          if constexpr (std::is_same_v<Kind, NumberField>) {
            cells = {{sizeOf(field.type), sizeOf(field.type), field.value.bitsAs(field.type)}};
          } else {
            for (const TileExtent& extent : extentsOf(field.part, tile))
              cells.push_back(cellOf(field, extent));
          }
        },
        any);
    return cells;
  }

  std::vector<Cell> cellsOf(const StateStruct& whole, unsigned tile) const {
    std::vector<Cell> cells;
    for (const StateField& field : whole.fields) {
      std::ranges::move(cellsOf(field, tile), std::back_inserter(cells));
    }
    return cells;
  }

  LinkedBytes linked(const std::vector<Cell>& cells, unsigned tile) const {
    std::map<std::string, Tensor> wholes;
    for (const Cell& cell : cells) {
      if (cell.pointer) wholes.emplace(cell.pointer->name, wholeOn(cell.pointer->name, tile));
    }
    return [cells, wholes](const AddressOf& addressOf) {
      std::vector<std::byte> bytes;
      layOut(cells, [&](const Cell& cell, std::size_t offset) {
        std::uint64_t bits = cell.number;
        if (const auto& pointer = cell.pointer) {
          bits |= bitsOf(*pointer, addressOf(wholes.at(pointer->name)) + pointer->offset);
        }
        bytes.resize(offset);
        for (unsigned i = 0; i < cell.bytes; ++i) bytes.push_back(std::byte(bits >> 8 * i));
      });
      return bytes;
    };
  }

  /// What the structs lead to, with the parts that touch joined.
  void addTargets(Indirection& indirection, unsigned tile) const {
    using Range = boost::icl::right_open_interval<std::size_t>;
    std::map<std::string_view, boost::icl::interval_set<std::size_t, std::less, Range>> reached;
    for (const StateStruct& each : state_.structs) {
      for (const StateField& field : each.fields) {
        const BufferPart* const part = partOf(field);
        if (part == nullptr || std::holds_alternative<CountField>(field)) continue;
        if (state_.findStruct(part->buffer) != nullptr) continue;
        for (const TileExtent& extent : extentsOf(*part, tile)) {
          reached[extent.name].add(Range(extent.begin, extent.end));
        }
      }
    }
    for (const auto& [name, ranges] : reached) {
      const CodeletBuffer& buffer = buffers_[findBuffer(buffers_, name)];
      for (const Range& range : ranges) {
        indirection.targets.push_back(
            {buffer.name,
             wholeOn(name, tile).slice(range.lower(), range.upper()),
             {buffer.access(), buffer.declared.type, Layout::Pointer, kQuadBytes, true}});
      }
    }
  }

  Graph& graph_;
  const VertexState& state_;
  std::span<const CodeletBuffer> buffers_;
  std::span<const TileParts> parts_;
  std::vector<TileParts> structs_;
};

}  // namespace

std::vector<TileParts> bindState(Graph& graph, const Codelet& codelet,
                                 std::span<const VertexRef> vertices, const VertexState& state,
                                 std::span<const CodeletBuffer> buffers,
                                 std::span<const TileParts> parts) {
  StateBinder binder(graph, state, buffers, parts);
  const std::vector<TileParts>& structs = binder.addStructs(static_cast<unsigned>(vertices.size()));
  for (unsigned tile = 0; tile < vertices.size(); ++tile)
    binder.bind(vertices[tile], codelet, tile);
  return structs;
}

}  // namespace tilesim
