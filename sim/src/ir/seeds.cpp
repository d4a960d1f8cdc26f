// The seeds of random operations. They never depend on the generators' states, so swapping those
// cannot change a mask. A seed is two words, (L, H).

#include "ir/model_data.hpp"

namespace tilesim::ir {
namespace {

const TensorType kSeedType = {Type::Int32, {2}};

}  // namespace

StoredSeed& ModelData::addStoredSeed(std::optional<std::uint64_t> start) {
  Value value = addArray("its seed", kSeedType, Array::Role::Variable);
  arrays.back().spread = Spread::PerReplica;
  arrays.back().region.reset();
  return seeds.emplace_back(StoredSeed{value, start});
}

/// So no two replicas ever share a low word.
Value ModelData::step(StoredSeed& seed) {
  seed.isStepped = true;
  assign(seed.value, apply("add", {seed.value, integers({2}, {replicas, 1U})}));
  return seed.value;
}

/// (L, z), where z is a word drawn with the seed (L, H) + offset.
Value ModelData::derive(const Value& base, const Value& offset) {
  Value seed = apply("add", {base, offset});
  const Value word =
      generate("uniform", {Type::Int32, {1}}, {{"min", INT32_MIN}, {"max", INT32_MAX}}, seed);
  assign(seed.slice(1, 2), word);
  arrays[seed.array_].name = "its seed";
  return seed;
}

/// Made when it is first needed. That of a body comes from the region around it, before the body.
Value ModelData::baseSeed() {
  const RegionId id = current();
  if (regions[id].baseSeed) return *regions[id].baseSeed;
  Value base;
  if (id == kMainRegion) {
    base = step(seeds.front());
  } else if (regions[id].parent) {
    open.pop_back();
    base = deriveSeed();
    open.push_back(id);
  } else {
    base = addArray("its seed", kSeedType, Array::Role::Kept);
    regions[id].seedParameter = base;
  }
  regions[id].baseSeed = base;
  return base;
}

Value ModelData::deriveSeed() {
  const Plumbing plumbing(*this);
  const Value base = baseSeed();
  return derive(base, integers({2}, {0U, regions[current()].seedsDerived++}));
}

/// Without the index, the seeds would follow one map on 32 bits, and cycle after about 80,000.
void ModelData::advanceSeed(const Value& index) {
  const std::optional<Value> base = regions[current()].baseSeed;
  if (!base) return;
  const Value number = apply("add", {index, integers({}, regions[current()].seedsDerived)});
  assign(*base, derive(*base, apply("multiply", {integers({2}, {0, 1}), number})));
}

bool ModelData::isPerReplica(const Seed& seed) const {
  const auto* given = std::get_if<Value>(&seed);
  return given == nullptr || given->array_ == seeds.front().value.array_;
}

Value ModelData::seedFor(const Seed& seed) {
  if (const auto* given = std::get_if<Value>(&seed)) {
    if (given->tensorType() != kSeedType) throw Error("a seed must be int32 [2]");
    return *given;
  }
  const auto* start = std::get_if<std::uint64_t>(&seed);
  if (start == nullptr) return deriveSeed();
  const Plumbing plumbing(*this);
  return derive(step(addStoredSeed(*start)), integers({2}, 0));
}

}  // namespace tilesim::ir
