#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "cli/workload.hpp"

namespace tilesim::cli {

/// As `takeWorkload`. If the words name none and ask for help, the result is good only for its
/// help, which lists the choices after `purpose`.
Workload chooseWorkload(std::string_view command, std::string_view purpose,
                        std::vector<std::string>& words);

}  // namespace tilesim::cli
