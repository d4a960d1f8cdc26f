#include "tilesim/sim/program.hpp"

#include <utility>

namespace tilesim::program {

Sequence::Sequence() = default;

Sequence::Sequence(std::initializer_list<Program> steps) : steps_(steps) {}

void Sequence::add(Program step) { steps_.push_back(std::move(step)); }

Repeat::Repeat(std::uint64_t times, Program step) : count(times) { body.add(std::move(step)); }

Call::Call(Program step) {
  auto sequence = std::make_shared<Sequence>();
  sequence->add(std::move(step));
  body = std::move(sequence);
}

}  // namespace tilesim::program
