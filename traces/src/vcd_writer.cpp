#include "vcd_writer.hpp"

#include <bit>
#include <ostream>
#include <utility>

#include <fmt/core.h>

namespace tilesim {
namespace {

/// Letters alone, so that no reader takes one for a keyword, a time or a value.
std::string identifierFor(std::size_t index) {
  std::string letters;
  do {
    letters += static_cast<char>('A' + index % 26);
    index /= 26;
  } while (index != 0);
  return letters;
}

}  // namespace

VcdWriter::VcdWriter(std::ostream& out, std::string_view version) : out_(out) {
  out_ << "$version " << version << " $end\n$timescale 1 ps $end\n";
}

void VcdWriter::beginScope(std::string_view name) { out_ << "$scope module " << name << " $end\n"; }

void VcdWriter::endScope() { out_ << "$upscope $end\n"; }

VcdWriter::Variable VcdWriter::addBits(std::string_view name, unsigned width) {
  return add("wire", width,
             width == 1 ? std::string(name) : fmt::format("{} [{}:0]", name, width - 1));
}

VcdWriter::Variable VcdWriter::addReal(std::string_view name) { return add("real", 64, name); }

VcdWriter::Variable VcdWriter::addText(std::string_view name) { return add("string", 1, name); }

void VcdWriter::endDeclarations() { out_ << "$enddefinitions $end\n"; }

void VcdWriter::advanceTo(std::uint64_t picoseconds) {
  if (picoseconds <= time_) return;
  time_ = picoseconds;
  isStamped_ = false;
}

void VcdWriter::setBits(Variable variable, std::uint64_t value) {
  if (!changes(variable, value)) return;
  const bool isScalar = variables_[static_cast<std::size_t>(variable)].width == 1;
  set(variable, isScalar ? fmt::format("{}", value) : fmt::format("b{:b} ", value));
}

void VcdWriter::setReal(Variable variable, float value) {
  if (!changes(variable, std::bit_cast<std::uint32_t>(value))) return;
  set(variable, fmt::format("r{} ", value));
}

/// A value ends at a space, so that and anything unprintable become octal escapes.
void VcdWriter::setText(Variable variable, std::string_view text) {
  std::string value = "s";
  for (const unsigned char c : text.empty() ? "-" : text) {
    if (c > ' ' && c <= '~' && c != '\\') {
      value += static_cast<char>(c);
    } else {
      value += fmt::format("\\{:03o}", c);
    }
  }
  set(variable, value + ' ');
}

void VcdWriter::finish() { stampTime(); }

VcdWriter::Variable VcdWriter::add(std::string_view type, unsigned width, std::string_view name) {
  const std::size_t index = variables_.size();
  variables_.push_back({identifierFor(index), width});
  out_ << fmt::format("$var {} {} {} {} $end\n", type, width, variables_.back().identifier, name);
  return static_cast<Variable>(index);
}

bool VcdWriter::changes(Variable variable, std::uint64_t number) {
  return std::exchange(variables_[static_cast<std::size_t>(variable)].number, number) != number;
}

void VcdWriter::set(Variable variable, std::string value) {
  Declared& declared = variables_[static_cast<std::size_t>(variable)];
  if (value == declared.value) return;
  stampTime();
  out_ << value << declared.identifier << '\n';
  declared.value = std::move(value);
}

void VcdWriter::stampTime() {
  if (!std::exchange(isStamped_, true)) out_ << fmt::format("#{}\n", time_);
}

}  // namespace tilesim
