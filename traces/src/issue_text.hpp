#pragma once

#include <string>
#include <unordered_map>

#include "tilesim/isa/instruction.hpp"
#include "tilesim/model/ids.hpp"

namespace tilesim {

/// "s" or "w3"
inline std::string shortNameOf(ContextId context) {
  return context == ContextId::Supervisor ? "s" : 'w' + std::to_string(indexOf(context));
}

/// The text of each bundle of one program, worked out once.
class Disassembly {
 public:
  std::string_view of(const Bundle& bundle) {
    std::string& text = texts_[bundle.address];
    if (text.empty()) text = disassemble(bundle);
    return text;
  }
  void clear() { texts_.clear(); }

 private:
  std::unordered_map<Address, std::string> texts_;
};

}  // namespace tilesim
