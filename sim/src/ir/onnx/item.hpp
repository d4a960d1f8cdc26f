#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "ir/onnx/element_types.hpp"
#include "support/host_array.hpp"
#include "tilesim/sim/ir.hpp"

namespace tilesim::onnx_import {

/// What a name in an ONNX graph stands for.
class Item {
 public:
  using Source = std::function<ir::Value()>;

  enum class Origin : std::uint8_t {
    Run,      // An input, or what the chip computes.
    File,     // A constant.
    Derived,  // A constant that the host worked out from shapes and other constants.
  };

  /// One that the chip computes.
  Item(ElementType type, const ir::Value& value);
  explicit Item(const ir::Value& value) : Item(elementTypeOf(value.type()), value) {}
  /// One whose elements the host may know. A shape or an axis never needs to be on the chip, so
  /// `source` is called only if the value is asked for.
  Item(ElementType type, Shape shape, std::shared_ptr<const HostArray> known, Source source,
       Origin origin = Origin::Run);

  ElementType type() const { return type_; }
  const Shape& shape() const { return shape_; }
  ir::Value value() const;
  std::optional<ir::Value> valueIfUsed() const { return lazy_->value; }
  Item reshape(Shape shape) const;
  /// A narrow float as the unsigned integers that hold it.
  Item asCodes() const;

  /// The host follows the elements of values that are as small as a shape.
  static constexpr std::size_t kFewElements = 64;
  /// Empty unless the host computes in that type as the chip does, and it holds them all.
  static std::optional<HostArray> arrayOf(ElementType type, const Shape& shape,
                                          const std::vector<double>& elements);
  /// The same item, with these as its known elements if they make such an array.
  Item knownToBe(const std::vector<double>& elements) const;
  /// Those of a known one, as the chip holds them, if they are few and the host computes alike.
  std::optional<std::vector<double>> fewElements() const;

  /// Whether it may hold a constant's infinity, as a mask for attention does.
  bool isMask() const { return isMask_; }
  /// The same, which is a mask if `holdsInfinity`.
  Item asMask(bool holdsInfinity) const;

  Origin origin() const { return origin_; }
  bool isConstant() const { return origin_ != Origin::Run; }
  bool isKnown() const { return known_ != nullptr; }
  /// These throw unless it is known. `role` is what the operator calls it.
  std::vector<std::int64_t> integers(std::string_view role) const;
  double number(std::string_view role) const;
  /// In `constantType`, and perhaps in another shape.
  const HostArray& known(std::string_view role) const;

 private:
  struct Lazy {
    Source source;
    std::optional<ir::Value> value;
  };

  ElementType type_;
  Shape shape_;
  std::shared_ptr<const HostArray> known_;
  std::shared_ptr<Lazy> lazy_;
  Origin origin_ = Origin::Run;
  bool isMask_ = false;
};

/// `Item::fewElements` of each, if they all have them.
std::optional<std::vector<std::vector<double>>> fewElementsOf(std::span<const Item> items);

}  // namespace tilesim::onnx_import
