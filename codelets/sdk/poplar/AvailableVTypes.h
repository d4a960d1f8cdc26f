#line 2 "poplar/AvailableVTypes.h"
// tilesim's own version of this SDK header: the compact field layouts that a Mk2 has.
// Sixteen bits cannot span its memory in steps of 4 or 8 bytes, so VECTOR_AVAIL_SCALED_PTR32,
// VECTOR_AVAIL_SCALED_PTR64 and VECTORLIST_AVAIL_DELTAN stay undefined.
#pragma once

#define VECTOR_AVAIL_SHORT_SPAN 1
#define VECTOR_AVAIL_SCALED_PTR128 1
