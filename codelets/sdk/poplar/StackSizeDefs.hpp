#line 2 "poplar/StackSizeDefs.hpp"
// tilesim's own version of this SDK header. Stacks have a fixed size here, so nothing is recorded.
#pragma once

#define FUNCTION_IS_WORKER "ax"

// clang-format off
.macro DEF_STACK_USAGE bytes_and_function:vararg
.endm

.macro DEF_STACK_SIZE_OWN bytes_and_function:vararg
.endm
