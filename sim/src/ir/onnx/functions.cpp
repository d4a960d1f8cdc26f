#include "ir/onnx/functions.hpp"

#include <fmt/core.h>
#include <google/protobuf/unknown_field_set.h>

#include "ir/onnx/operators.hpp"

namespace tilesim::onnx_import {
namespace {

// The library that reads the files may be older than these fields, so they are found by number.
constexpr int kOverloadOfNode = 8;
constexpr int kDefaultsOfFunction = 11;
constexpr int kOverloadOfFunction = 13;

/// Each string or message that has this number.
std::vector<std::string> fieldsNumbered(const google::protobuf::MessageLite& message, int number) {
  google::protobuf::UnknownFieldSet fields;
  fields.ParseFromString(message.SerializeAsString());
  std::vector<std::string> found;
  for (int i = 0; i < fields.field_count(); ++i) {
    const google::protobuf::UnknownField& field = fields.field(i);
    if (field.number() == number &&
        field.type() == google::protobuf::UnknownField::TYPE_LENGTH_DELIMITED) {
      found.emplace_back(field.length_delimited());
    }
  }
  return found;
}

std::string overloadOf(const google::protobuf::MessageLite& message, int number) {
  const std::vector<std::string> given = fieldsNumbered(message, number);
  return given.empty() ? "" : given.back();
}

}  // namespace

LocalFunctions::LocalFunctions(const onnx::ModelProto& model) {
  for (const onnx::FunctionProto& proto : model.functions()) {
    LocalFunction function{.proto = &proto, .bytes = proto.ByteSizeLong()};
    for (const std::string& bytes : fieldsNumbered(proto, kDefaultsOfFunction)) {
      if (function.defaults.emplace_back().ParseFromString(bytes)) continue;
      throw Error(fmt::format("the function '{}' is damaged", proto.name()));
    }
    const std::tuple key{proto.domain(), proto.name(), overloadOf(proto, kOverloadOfFunction)};
    if (!functions_.emplace(key, std::move(function)).second) {
      throw Error(fmt::format("the function '{}' is defined twice", proto.name()));
    }
  }
}

const LocalFunction* LocalFunctions::find(const onnx::NodeProto& node) const {
  if (findOperator(node) != nullptr) return nullptr;
  const auto found =
      functions_.find({node.domain(), node.op_type(), overloadOf(node, kOverloadOfNode)});
  return found == functions_.end() ? nullptr : &found->second;
}

std::optional<std::int64_t> standardOpset(
    const google::protobuf::RepeatedPtrField<onnx::OperatorSetIdProto>& imports) {
  for (const auto& opset : imports) {
    if (!isStandardDomain(opset.domain())) continue;
    if (opset.version() <= OnnxModel::kNewestOpset) return opset.version();
    throw Error(
        fmt::format("its opset is {}, and the newest that is known is {}; export it with that",
                    opset.version(), OnnxModel::kNewestOpset));
  }
  return std::nullopt;
}

}  // namespace tilesim::onnx_import
