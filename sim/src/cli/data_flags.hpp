#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "cli/arguments.hpp"
#include "run/job.hpp"
#include "support/names.hpp"

namespace tilesim {

struct NamedValue {
  std::size_t index;  // Of the name.
  std::string value;
  bool hasName = true;
};

/// Splits "[NAME=]VALUE". Without a name, the value belongs to the first of `names`.
NamedValue splitName(const std::string& text, const Names& names);

/// "1.5,2", or one value for all of the shape. Without a shape the array has rank 1.
HostArray parseElements(std::string_view list, Type type, const std::optional<Shape>& shape,
                        const Caller& caller, const NpyOptions& narrowing = {});

FlagGroup dataFlags();

/// Sets the inputs, type and shape of a job that has its operation and options. Bit n of the
/// result says that input n came from --in-per-replica.
unsigned readData(const Arguments& arguments, Job& job, unsigned replicas);

}  // namespace tilesim
