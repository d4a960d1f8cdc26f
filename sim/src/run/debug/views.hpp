#pragma once

#include "run/debug/debugger.hpp"

// The debugger's state as `harmless` lines of text.
namespace tilesim::debug {

/// The tile, context, cycle and source line.
std::string showPlace(Debugger& debugger);
std::string showReason(const Debugger& debugger, const Stop& stop);
std::string showCalls(Debugger& debugger);
/// Those that the file has of the lines from `first` on. An arrow marks `current`.
std::string showSource(const Symbols& symbols, SourceLocation first, std::uint32_t count,
                       std::optional<SourceLocation> current);
/// Moves the address on past them.
std::string showCode(const Symbols& symbols, Address& address, std::size_t bundles,
                     Address current);

/// `format` is the user's, and is empty for the view that suits the value.
std::string showValue(Debugger& debugger, std::string_view name, const Value& value,
                      std::string_view format);
std::string showMemory(Debugger& debugger, const Value& value);

/// Aliases are as at `pc`.
std::string showRegisters(Debugger& debugger, Address pc, bool showsAll);
std::string showWorkers(Debugger& debugger);
std::string showTiles(Debugger& debugger);
std::string showGenerators(Debugger& debugger);
std::string showBuffers(const Debugger& debugger);
std::string showFindings(const Debugger& debugger);
std::string showBreakpoint(const Symbols& symbols, const Breakpoint& breakpoint);
std::string showBreakpoints(const Debugger& debugger);

}  // namespace tilesim::debug
