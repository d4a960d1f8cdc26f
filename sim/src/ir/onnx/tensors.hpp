#pragma once

#include <filesystem>

#include <onnx/onnx_pb.h>

#include "ir/onnx/onnx_model.hpp"
#include "support/host_array.hpp"

namespace tilesim::onnx_import {

Shape declaredShape(const onnx::TensorProto& tensor);
std::size_t declaredBytes(const onnx::TensorProto& tensor);

/// `directory` is the model's, and the only place that external data may be in.
HostArray readTensor(const onnx::TensorProto& tensor, const std::filesystem::path& directory);

// For the arrays of float64 constants.
double float64At(const HostArray& array, std::size_t index);
HostArray narrowToFloat32(const HostArray& array, Narrowing narrowing);

/// Refuses a file that is not that kind of message.
void parseFile(InputFile& file, google::protobuf::MessageLite& message, std::string_view kind);

}  // namespace tilesim::onnx_import
