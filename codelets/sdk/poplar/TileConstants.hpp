#line 2 "poplar/TileConstants.hpp"
// tilesim's own version of this SDK header.
#pragma once

#include "arch/gc_tile_defines.h"

// clang-format off
.include "matrix_flags.inc"
