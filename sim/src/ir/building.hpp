#pragma once

#include "ir/model_data.hpp"

namespace tilesim::ir {

/// Returns `action()`. If that throws, part of an operation or body may have been added.
template <typename Action>
decltype(auto) building(ModelData& model, Action action) {
  if (model.isBroken) throw Error("the model cannot be used after a call that failed");
  try {
    return action();
  } catch (...) {
    model.isBroken = true;
    throw;
  }
}

}  // namespace tilesim::ir
