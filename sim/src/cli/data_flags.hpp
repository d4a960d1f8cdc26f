#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "cli/arguments.hpp"
#include "registry/job.hpp"

namespace tilesim::cli {

/// What `--out NAME=FILE` and the summary call an operation's result.
inline constexpr std::string_view kOutputName = "out";

/// "1.5,2", or one value for all of the shape. Without a shape the array has rank 1.
HostArray parseElements(std::string_view list, Type type, const std::optional<Shape>& shape,
                        Narrowing narrowing = Narrowing::Nearest);

FlagGroup dataFlags();

/// Sets the inputs, type and shape of a job that has its operation and options. Returns notes for
/// the user.
std::vector<std::string> readData(const Arguments& arguments, Job& job);

std::optional<std::filesystem::path> readOutputPath(const Arguments& arguments);

}  // namespace tilesim::cli
