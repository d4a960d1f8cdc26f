#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace tilesim {

/// What went wrong. Several causes share each of the chip's exception types.
enum class FaultCause : std::uint8_t {
  None,
  Trap,           // The detail is the operand.
  FloatingPoint,  // The detail is the flags that were raised and trap.
  ElementClash,   // The detail of this cause and the next six is the address.
  FetchClash,
  UnmappedAddress,
  MisalignedAddress,
  NotInterleaved,
  BadTarget,
  BadLaunch,
  BadRepeatBody,
  UnknownCsr,       // The detail is the index.
  UnknownSyncZone,  // The detail is the zone.
  RegisterWrittenTwice,
  NoInstruction,
  BadBundle,
  WrongContext,
  IllegalInRepeat,
  WorkerActive,
  CycleLimit,      // The simulator's own: the chip would run on.
  BadWeightIndex,  // The detail is the index.
};

struct Fault {
  FaultCause cause = FaultCause::None;
  std::uint32_t detail = 0;

  explicit operator bool() const { return cause != FaultCause::None; }
  bool operator==(const Fault&) const = default;
};

/// The chip's name for the exception, such as "INVALID_ADDR".
std::string_view exceptionType(Fault fault);

/// The cause in words: "address 0x4 is not mapped".
std::string describe(Fault fault);

}  // namespace tilesim
