#pragma once

#include <vector>

#include "ops/operation.hpp"

namespace tilesim {

/// Each of the formats, with the same other settings.
CodeletCheck forFormats(std::string codelet, Type type, std::initializer_list<const char*> formats,
                        const Settings& others = {});

/// The settings that lead to each built-in codelet.
std::vector<CodeletCheck> quantiseChecks();
std::vector<CodeletCheck> unpackChecks();

}  // namespace tilesim
