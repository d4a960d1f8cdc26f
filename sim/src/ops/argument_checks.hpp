#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "ops/real_types.hpp"
#include "tilesim/sim/graph.hpp"

namespace tilesim {

/// Checks one operation's arguments. Each refusal names the operation and the argument.
class ArgumentChecks {
 public:
  explicit ArgumentChecks(std::string_view operation) : operation_(operation) {}

  /// Starts with the two arguments that every random operation has.
  ArgumentChecks(std::string_view operation, const Graph& graph, const Tensor* seed,
                 const Tensor& reference);

  [[noreturn]] void refuse(std::string_view reason) const;

  /// Returns what `use` does. If that throws an `Error`, the argument gets the blame.
  auto blame(std::string_view argument, auto&& use) const {
    try {
      return use();
    } catch (const Error& error) {
      refuse(std::string(argument) + ": " + error.what());
    }
  }

  /// `need` follows "must": "be positive".
  void require(bool holds, std::string_view argument, double value, std::string_view need) const;
  void requireFinite(std::string_view argument, double value) const;
  void requireProbability(std::string_view argument, double value) const;
  void requireType(std::string_view argument, Type type, const std::vector<Type>& allowed) const;
  void requireSomeValue(Type type, const Bounds& given) const;

  /// Each of these also refuses a tensor of another graph.
  void requireWords(const Graph& graph, std::string_view argument, const Tensor& tensor,
                    const Shape& shape) const;
  void requireMapped(const Graph& graph, std::string_view argument, const Tensor& tensor) const;
  /// No constant, and no element twice.
  void requireWritable(const Graph& graph, std::string_view argument, const Tensor& tensor) const;
  void requireSeed(const Graph& graph, const Tensor& seed) const;

 private:
  bool isMapped(const Graph& graph, std::string_view argument, const Tensor& tensor) const;

  std::string_view operation_;
};

}  // namespace tilesim
