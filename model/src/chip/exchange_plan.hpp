#pragma once

#include <span>
#include <vector>

#include "tilesim/model/schedule.hpp"
#include "tilesim/model/target.hpp"

namespace tilesim {

/// When each message of an exchange moves. Cycles count from the start of the phase.
struct ExchangePlan {
  struct Transfer {
    const Message* message;
    Cycles sent;     // The first word leaves.
    Cycles arrived;  // The last has been received.
    Cycles length;   // For which it holds each port.
  };
  std::vector<Transfer> transfers;  // In order of arrival.
  std::uint64_t receivingTileCycles = 0;
};

/// A tile has one send port and one receive port, and a message holds its sender's and all its
/// receivers' for its whole length. No message waits while all of those are free.
/// Throws an `Error` for a message that the target cannot carry.
ExchangePlan planExchange(std::span<const Message> messages, const Target& target);

}  // namespace tilesim
