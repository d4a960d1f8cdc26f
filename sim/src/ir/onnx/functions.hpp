#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <tuple>
#include <vector>

#include <onnx/onnx_pb.h>

namespace tilesim::onnx_import {

/// An operator that the model defines for itself, as a list of nodes.
struct LocalFunction {
  const onnx::FunctionProto* proto;
  std::vector<onnx::AttributeProto> defaults;
  std::size_t bytes;  // In the file.
};

class LocalFunctions {
 public:
  /// The model must outlive this.
  explicit LocalFunctions(const onnx::ModelProto& model);

  /// Null unless the node calls one. An operator of ours comes before a function of its name.
  const LocalFunction* find(const onnx::NodeProto& node) const;

 private:
  /// By domain, name and overload.
  std::map<std::tuple<std::string, std::string, std::string>, LocalFunction> functions_;
};

/// The version of the standard operators that a model or a function imports, if it does. One that
/// is too new is refused.
std::optional<std::int64_t> standardOpset(
    const google::protobuf::RepeatedPtrField<onnx::OperatorSetIdProto>& imports);

}  // namespace tilesim::onnx_import
