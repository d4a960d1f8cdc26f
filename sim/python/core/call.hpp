#pragma once

#include <atomic>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "arrays.hpp"
#include "cli/workload.hpp"

namespace tilesim::python {

/// One command, in the command line's words. It runs once, without the GIL.
class Call {
 public:
  /// `files` are the contents of input files, by the names that the words give them.
  Call(std::vector<std::string> words, const std::map<std::string, py::bytes>& files);

  std::vector<Flag> flags() const;

  /// From any thread.
  void stop() { stop_ = true; }
  /// Also after an exception.
  py::list notes() const;

  /// For "run" and "exec": the outputs by name, the summary as JSON, and the summary as a table.
  py::tuple simulate();
  /// The names of the columns, and then the rows.
  py::list sweep();
  /// A model's inputs, and its outputs. Each is its name, its type and whether it has a default.
  py::tuple ports() const;
  /// As a target file.
  std::string target() const;

  Arguments arguments() const;

 private:
  std::vector<std::string> words_;
  std::vector<py::bytes> contents_;
  std::vector<std::string> notes_;
  std::atomic<bool> stop_ = false;
  Network network_;
  Caller caller_;
  std::optional<Workload> workload_;
  Syntax syntax_;
};

}  // namespace tilesim::python
