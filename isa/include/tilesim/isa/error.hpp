#pragma once

#include <stdexcept>

namespace tilesim {

/// The base of every exception that tilesim throws. The message is complete and fit to show.
class Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

}  // namespace tilesim
