#pragma once

#include "run/debug/value.hpp"

namespace tilesim::debug {

/// It throws an `Error` where the frame lacks a register, an index is out of range, and so on.
using Expression = std::function<Value(const Frame&)>;

/// C's operators, over numbers, registers, buffers and labels. Aliases mean what they do at `pc`.
/// The symbols must outlive the result.
Expression parseExpression(std::string_view text, const Symbols& symbols, Address pc);

/// What may follow a dollar sign there.
Names registerNames(const Symbols& symbols, Address pc);

bool isTrue(const Value& value, const Frame& frame);
std::int64_t integerOf(const Value& value, const Frame& frame);
/// Where it starts if it is in memory, and otherwise the address that it holds.
TileAddress addressOf(const Value& value, const Frame& frame);

}  // namespace tilesim::debug
