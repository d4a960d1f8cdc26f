#include <charconv>
#include <vector>

#include "semantics/table.hpp"
#include "tilesim/isa/instruction.hpp"

namespace tilesim {
namespace {

using Kind = OperandShape::Kind;

template <typename Parse>
auto parseList(std::string_view text, char separator, Parse parse) {
  std::vector<decltype(parse(text))> items;
  for (std::size_t begin = 0, end = 0; end != std::string_view::npos; begin = end + 1) {
    begin = text.find_first_not_of(' ', begin);
    end = text.find(separator, begin);
    items.push_back(parse(text.substr(begin, end - begin)));
  }
  return items;
}

OperandShape parseShape(std::string_view text) {
  if (text == "label") return {Kind::Label};
  if (text == "hi12") return {Kind::High12, 12};
  if (text == "a:B" || text == "a:BL") return {Kind::AuxRegister, 1, Broadcast::Low};
  if (text == "a:BU") return {Kind::AuxRegister, 1, Broadcast::Upper};
  switch (text.front()) {
    case 'm': return {Kind::MainRegister, 1};
    case 'M': return {Kind::MainRegister, 2};
    case 'a': return {Kind::AuxRegister, 1};
    case 'A': return {Kind::AuxRegister, 2};
    case 'Q': return {Kind::AuxRegister, 4};
    default: break;
  }
  OperandShape shape{text.front() == 's' ? Kind::Signed : Kind::Unsigned};
  std::from_chars(text.data() + 1, text.data() + text.size(), shape.size);
  return shape;
}

OperandForm parseOperand(std::string_view text) {
  OperandForm operand;
  if (text.starts_with('=') || text.starts_with('&')) {
    operand.read = text.starts_with('&');
    operand.written = true;
    text.remove_prefix(1);
  }
  if (const std::size_t suffix = text.find_first_of("+>@"); suffix != std::string_view::npos) {
    operand.written = true;
    operand.suffix = text.substr(suffix);
    text = text.substr(0, suffix);
  }
  operand.shapes = parseList(text, '|', parseShape);
  return operand;
}

Form parseForm(std::string_view text) { return parseList(text, ',', parseOperand); }

/// A behaviour, compiled for one tile.
struct ScalarBehaviour {
  ScalarBehaviour() = default;
  template <typename Behaviour>
  constexpr ScalarBehaviour(Behaviour /*behaviour*/) : function(run<Behaviour>) {}

  template <typename Behaviour>
  [[gnu::flatten]] static void run(Execution& execution) {
    Behaviour{}(execution);
  }

  void (*function)(Execution&) = nullptr;
};

struct Table {
  std::vector<Opcode> rows;
  std::vector<std::vector<Form>> forms;

  Table() {
    for (const auto& row : semantics::kTable<ScalarBehaviour>) {
      rows.push_back({row.mnemonic, row.syntax, row.pipe, row.behaviour.function, row.summary,
                      row.traits, row.latency, row.generations, row.matrix});
      forms.push_back(parseList(row.syntax, ';', parseForm));
    }
  }
};

const Table& table() {
  static const Table instance;
  return instance;
}

}  // namespace

std::span<const Opcode> instructionTable() { return table().rows; }

std::span<const Form> formsOf(const Opcode& opcode) {
  return table().forms.at(&opcode - table().rows.data());
}

}  // namespace tilesim
