#include "assembler/emitter.hpp"

#include <algorithm>
#include <bit>
#include <utility>

#include "assembler/limits.hpp"
#include "assembler/pseudo_instructions.hpp"
#include "assembler/repeat.hpp"
#include "assembler/text.hpp"

namespace tilesim::assembly {
namespace {

bool holdsRepeat(const std::vector<WrittenInstruction>& bundle) {
  return std::ranges::count(bundle, kRepeatMnemonic, &WrittenInstruction::mnemonic) > 0;
}

}  // namespace

void Emitter::selectSection(std::string_view name, SectionKind kind, std::int64_t subsection) {
  Subsections& subsections = sections_[std::string(name)];
  if (subsections.empty()) {
    order_.push_back(&subsections);
  } else {
    kind = subsections.begin()->second->kind;
  }
  Section*& chosen = subsections[subsection];
  if (chosen == nullptr) {
    chosen = &object_.sections.emplace_back(Section{std::string(name), kind, scope_.origin});
  }
  select({chosen, selection_.current});
}

void Emitter::selectSubsection(std::int64_t subsection) {
  selectSection(section().name, section().kind, subsection);
}

void Emitter::selectPreviousSection() {
  if (selection_.previous == nullptr) fail("'.previous' has no change of section before it");
  select({selection_.previous, selection_.current});
}

void Emitter::popSection() {
  if (stack_.empty()) fail("'.popsection' has no '.pushsection' before it");
  select(stack_.back());
  stack_.pop_back();
}

void Emitter::startStructure(std::int64_t offset) {
  select({&object_.sections.emplace_back(Section{".struct", SectionKind::Unplaced, scope_.origin}),
          selection_.current});
  grow(offset, 1);
}

void Emitter::select(Selection selection) {
  requireOutsideBundle("a change of section");
  selection_ = selection;
  scope_.here = {section().size, dropsData() ? nullptr : &section().start};
}

void Emitter::finish() {
  for (const Subsections* subsections : order_) {
    Section& first = *subsections->begin()->second;
    if (first.kind == SectionKind::Unplaced) continue;
    first.alignment = std::max(first.alignment, kInstructionBytes);
    std::uint32_t offset = 0;
    for (const auto& [number, next] : *subsections) {
      // Code runs on from one subsection into the next, so they are padded and not placed apart.
      const std::uint32_t start = alignUp(offset, next->alignment);
      if (start > offset) pad(start - offset, {});
      first.alignment = std::max(first.alignment, next->alignment);
      offset = start + next->size;
      object_.layout.push_back(next);
      select({next});
    }
  }
}

void Emitter::label(std::string_view name) {
  if (!bundle_.empty()) requireOutsideBundle("a label");
  scope_.symbols.defineLabel(name, scope_.here, scope_.origin);
}

void Emitter::align(std::int64_t alignment, Datum padding, std::int64_t mostBytes) {
  requireOutsideBundle("alignment");
  if (alignment < 1 || std::cmp_greater(alignment, kMaxAlignment) ||
      !std::has_single_bit(static_cast<std::uint64_t>(alignment))) {
    fail("an alignment is a power of two up to {} bytes, not {}", kMaxAlignment, alignment);
  }
  const auto multiple = static_cast<std::uint32_t>(alignment);
  section().alignment = std::max(section().alignment, multiple);
  const std::uint32_t gap = alignUp(section().size, multiple) - section().size;
  if (std::cmp_less_equal(gap, mostBytes)) pad(gap, padding);
}

void Emitter::pad(std::uint32_t bytes, Datum padding) {
  if (section().kind == SectionKind::Code) {
    data({.count = bytes % kInstructionBytes});
    for (std::uint32_t i = 0; i < bytes / kInstructionBytes; ++i)
      append(parseInstruction("nop", "", scope_));
    return;
  }
  if (bytes % padding.bytes != 0) {
    fail("values of {} bytes cannot fill a gap of {}", padding.bytes, countOf(bytes, "byte"));
  }
  padding.count = bytes / padding.bytes;
  data(padding);
}

void Emitter::advanceTo(const Expression& place, const Expression& padding) {
  const std::optional<Value> value = evaluate(place).value;
  const bool isHere = value && value->section == scope_.here.section;
  const std::int64_t offset = isHere ? value->number : scope_.symbols.numberOf(place);
  if (std::cmp_less(offset, section().size))
    fail("the offset {} is behind the current one, {}", offset, section().size);
  data({padding, 1, offset - section().size});
}

void Emitter::openBundle() {
  requireOutsideBundle("a second '{'");
  bundleOrigin_ = scope_.origin;
}

void Emitter::closeBundle() {
  if (!bundleOrigin_) fail("'}}' has no '{{' before it");
  if (bundle_.size() != 2) fail("a bundle holds two instructions, not {}", bundle_.size());
  if (scope_.mode.optimises && section().size % kBundleBytes != 0 && holdsRepeat(bundle_)) {
    std::erase_if(bundle_, [](const WrittenInstruction& half) { return half.pseudo == "fnop"; });
  }
  bundleOrigin_.reset();
  append(std::exchange(bundle_, {}));
}

void Emitter::instructions(std::vector<WrittenInstruction> instructions) {
  if (bundleOrigin_) {
    // Its size depends on its value, so this is refused even where it would fit.
    if (instructions.front().pseudo == "ldconst") requireOutsideBundle("'ldconst'");
    if (bundle_.size() == 2) fail("a bundle holds two instructions, and this is a third");
    bundle_.push_back(std::move(instructions.front()));
  } else if (instructions.size() == 1) {
    append(std::move(instructions));
  } else {
    for (const WrittenInstruction& instruction : instructions) append({instruction});
  }
}

void Emitter::data(const Datum& datum) {
  requireOutsideBundle("data");
  const std::uint32_t offset = section().size;
  grow(datum.count, datum.bytes);
  if (dropsData()) return;
  section().data.resize(section().size);
  if (datum.value.pending == nullptr && datum.value.value.section == nullptr) {
    section().store(offset, datum, datum.value.value.number);
  } else {
    section().fixups.push_back({offset, datum, scope_.origin});
  }
}

void Emitter::bytes(std::string_view text) {
  for (const char c : text) data({{Value{c}}});
}

void Emitter::append(std::vector<WrittenInstruction> bundle) {
  if (section().kind != SectionKind::Code)
    fail("an instruction cannot go in the data section {}; use .text", quote(section().name));
  const std::uint32_t offset = section().size;
  if (offset % kInstructionBytes != 0)
    fail("the data before this instruction leaves it misaligned; put '.align 4' between them");
  const bool alignsBody = scope_.mode.optimises && holdsRepeat(bundle);
  section().alignment =
      std::max(section().alignment, alignsBody ? kBundleBytes : kInstructionBytes);
  grow(std::ssize(bundle), kInstructionBytes);
  section().bundles.push_back({offset, std::move(bundle), object_.aliases.size()});
}

void Emitter::grow(std::int64_t count, unsigned bytes) {
  if (count < 0) fail("a size cannot be {}", count);
  const std::uint64_t more = std::min<std::uint64_t>(count, UINT32_MAX) * bytes;
  if (dropsData()) {
    if (section().size + more > INT32_MAX) fail("a section has a limit of 2 GiB");
  } else {
    const bool isCode = section().kind == SectionKind::Code;
    std::uint32_t& total = isCode ? codeBytes_ : dataBytes_;
    checkSize(isCode, total + more);
    total += static_cast<std::uint32_t>(more);
  }
  section().size += static_cast<std::uint32_t>(more);
  scope_.here.number = section().size;
}

void Emitter::requireOutsideBundle(std::string_view what) const {
  if (bundleOrigin_) fail("{} cannot be inside a bundle", what);
}

}  // namespace tilesim::assembly
