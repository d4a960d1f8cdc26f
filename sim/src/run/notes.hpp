#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "ops/operation.hpp"
#include "tilesim/isa/program.hpp"

// What a user should know about a job that was accepted: that a value did not fit its type, or that
// a setting changed nothing.
namespace tilesim {

struct Job;
struct Result;

/// If float16 or float32 overflows the value or makes it zero. `name` comes before it in the note.
std::optional<std::string> noteOnRange(std::string_view name, double value, Type type);
/// The same for each option that the tiles hold in the operand's type. `label` names an option.
std::vector<std::string> notesOnRanges(const Operation& operation, const OptionValues& options,
                                       Type type,
                                       const std::function<std::string(std::string_view)>& label);

/// Adds those that follow from the run of that code, and says whether it was random.
void addNotes(Result& result, const Job& job, const Program& code);

}  // namespace tilesim
