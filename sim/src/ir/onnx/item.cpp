#include "ir/onnx/item.hpp"

#include <bit>
#include <cmath>

#include <fmt/core.h>

#include "ir/onnx/tensors.hpp"
#include "ops/rounding_errors.hpp"

namespace tilesim::onnx_import {
namespace {

/// Halves might be rounded at random.
bool isFoldable(ElementType type) {
  using enum ElementType;
  return type == Float || type == Double || type == Int32 || type == Int64 || type == Bool;
}

}  // namespace

Item::Item(ElementType type, const ir::Value& value)
    : type_(type), shape_(value.shape()), lazy_(std::make_shared<Lazy>(Lazy{{}, value})) {}

Item::Item(ElementType type, Shape shape, std::shared_ptr<const HostArray> known, Source source,
           Origin origin)
    : type_(type),
      shape_(std::move(shape)),
      known_(std::move(known)),
      lazy_(std::make_shared<Lazy>(Lazy{std::move(source)})),
      origin_(origin) {}

ir::Value Item::value() const {
  if (!lazy_->value) lazy_->value = lazy_->source();
  return lazy_->value->reshape(shape_);
}

Item Item::reshape(Shape shape) const {
  if (countElements(shape) != countElements(shape_)) {
    throw Error(
        fmt::format("{} cannot be reshaped to {}", describeShape(shape_), describeShape(shape)));
  }
  Item alias = *this;
  alias.shape_ = std::move(shape);
  return alias;
}

Item Item::asCodes() const {
  Item codes = *this;
  codes.type_ = elementTypeOf(hostType(type_));
  return codes;
}

Item Item::asMask(bool holdsInfinity) const {
  Item item = *this;
  item.isMask_ = holdsInfinity;
  return item;
}

std::optional<HostArray> Item::arrayOf(ElementType type, const Shape& shape,
                                       const std::vector<double>& elements) {
  if (!isFoldable(type)) return std::nullopt;
  HostArray array(constantType(type), shape);
  for (std::size_t i = 0; i < elements.size(); ++i) {
    double element = elements[i];
    if (chipType(type) != Type::Float)
      element = type == ElementType::Bool ? static_cast<double>(element != 0) : std::trunc(element);
    if (!(std::abs(element) <= INT32_MAX)) return std::nullopt;
    array.setBits(i, type == ElementType::Double
                         ? std::bit_cast<std::uint64_t>(double{static_cast<float>(element)})
                         : Scalar(element).bitsAs(array.type()));
  }
  return array;
}

Item Item::knownToBe(const std::vector<double>& elements) const {
  Item item = *this;
  if (auto array = arrayOf(type_, shape_, elements))
    item.known_ = std::make_shared<HostArray>(*std::move(array));
  return item;
}

std::optional<std::vector<double>> Item::fewElements() const {
  if (!known_ || known_->size() > kFewElements || !isFoldable(type_)) return std::nullopt;
  std::vector<double> elements(known_->size());
  if (type_ == ElementType::Double) {
    Numbers(narrowToFloat32(*known_, Narrowing::Nearest)).read(0, elements);
  } else {
    Numbers(*known_).read(0, elements);
  }
  return elements;
}

const HostArray& Item::known(std::string_view role) const {
  if (known_) return *known_;
  throw Error(fmt::format(
      "{} must be known before the run: a constant, or an input that all replicas share", role));
}

std::vector<std::int64_t> Item::integers(std::string_view role) const {
  const HostArray& array = known(role);
  if (type_ != ElementType::Int64 && type_ != ElementType::Int32) {
    throw Error(fmt::format("{} must be int64, not {}", role, nameOf(type_)));
  }
  std::vector<std::int64_t> values(array.size());
  for (std::size_t i = 0; i < values.size(); ++i) {
    const auto bits = static_cast<std::int64_t>(array.bits(i));
    values[i] = array.type() == Type::Int64 ? bits : static_cast<std::int32_t>(bits);
  }
  return values;
}

double Item::number(std::string_view role) const {
  const HostArray& array = known(role);
  if (array.size() != 1 || formatOf(type_)) {
    throw Error(fmt::format("{} must be one number, not {} {}", role, nameOf(type_),
                            describeShape(shape_)));
  }
  return type_ == ElementType::Double ? float64At(array, 0) : Numbers(array)[0];
}

std::optional<std::vector<std::vector<double>>> fewElementsOf(std::span<const Item> items) {
  std::vector<std::vector<double>> all;
  for (const Item& item : items) {
    std::optional elements = item.fewElements();
    if (!elements) return std::nullopt;
    all.push_back(*std::move(elements));
  }
  return all;
}

}  // namespace tilesim::onnx_import
