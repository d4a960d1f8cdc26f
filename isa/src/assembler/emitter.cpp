#include "assembler/emitter.hpp"

#include <algorithm>
#include <bit>
#include <utility>

#include "assembler/limits.hpp"
#include "assembler/pseudo_instructions.hpp"
#include "assembler/repeat.hpp"
#include "assembler/text.hpp"

namespace tilesim::assembly {

void Emitter::selectSection(std::string_view name, bool isCode) {
  requireOutsideBundle("a change of section");
  Section*& section = sections_[std::string(name)];
  if (section == nullptr)
    section = &object_.sections.emplace_back(Section{std::string(name), isCode, scope_.origin});
  section_ = section;
  scope_.here = {section_->size, &section_->start};
}

void Emitter::label(std::string_view name) {
  if (!bundle_.empty()) requireOutsideBundle("a label");
  scope_.symbols.defineLabel(name, scope_.here, scope_.origin);
}

void Emitter::align(std::int64_t alignment, std::int64_t padding) {
  requireOutsideBundle("alignment");
  if (alignment < 1 || std::cmp_greater(alignment, kMaxAlignment) ||
      !std::has_single_bit(static_cast<std::uint64_t>(alignment))) {
    fail("an alignment is a power of two up to {} bytes, not {}", kMaxAlignment, alignment);
  }
  section_->alignment = std::max(section_->alignment, static_cast<std::uint32_t>(alignment));
  const std::uint32_t end = alignUp(section_->size, static_cast<std::uint32_t>(alignment));
  if (!section_->isCode) return fill(end - section_->size, padding);
  while (section_->size < end) append(parseInstruction("nop", "", scope_));
}

void Emitter::openBundle() {
  requireOutsideBundle("a second '{'");
  bundleOrigin_ = scope_.origin;
}

void Emitter::closeBundle() {
  if (!bundleOrigin_) fail("'}}' has no '{{' before it");
  if (bundle_.size() != 2) fail("a bundle holds two instructions, not {}", bundle_.size());
  if (scope_.mode.optimises && section_->size % kBundleBytes != 0 &&
      (bundle_[0].mnemonic == kRepeatMnemonic || bundle_[1].mnemonic == kRepeatMnemonic)) {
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

void Emitter::integer(const Expression& value, unsigned bytes) {
  const std::uint32_t offset = section_->size;
  fill(bytes, 0);
  if (value.pending == nullptr && value.value.section == nullptr) {
    section_->store(offset, bytes, value.value.number);
  } else {
    section_->fixups.push_back({offset, bytes, value, scope_.origin});
  }
}

void Emitter::fill(std::int64_t count, std::int64_t byte) {
  requireOutsideBundle("data");
  if (section_->isCode) {
    fail(
        "data cannot go in the code section {}, where loading it would clash with the instruction "
        "fetch; use .data",
        quote(section_->name));
  }
  if (count < 0) fail("a size cannot be {}", count);
  if (!fitsIn(8, byte)) fail("{} does not fit in 8 bits", byte);
  grow(count);
  section_->data.resize(section_->size, static_cast<std::byte>(byte));
}

void Emitter::append(std::vector<WrittenInstruction> bundle) {
  if (!section_->isCode)
    fail("an instruction cannot go in the data section {}; use .text", quote(section_->name));
  const std::uint32_t offset = section_->size;
  grow(std::ssize(bundle) * kInstructionBytes);
  section_->bundles.push_back({offset, std::move(bundle)});
}

void Emitter::grow(std::int64_t bytes) {
  std::uint32_t& total = section_->isCode ? codeBytes_ : dataBytes_;
  checkSize(section_->isCode, std::uint64_t{total} + bytes);
  total += static_cast<std::uint32_t>(bytes);
  section_->size += static_cast<std::uint32_t>(bytes);
  scope_.here.number = section_->size;
}

void Emitter::requireOutsideBundle(std::string_view what) const {
  if (bundleOrigin_) fail("{} cannot be inside a bundle", what);
}

}  // namespace tilesim::assembly
