#pragma once

#include <filesystem>

#include <onnx/onnx_pb.h>

#include "onnx_import/onnx_model.hpp"

namespace tilesim::onnx_import {

std::size_t declaredBytes(const onnx::TensorProto& tensor);

/// `directory` is the model's, and the only place that external data may be in.
HostArray readTensor(const onnx::TensorProto& tensor, const std::filesystem::path& directory);

/// Refuses a file that is not that kind of message.
void parseFile(InputFile& file, google::protobuf::MessageLite& message, std::string_view kind);

}  // namespace tilesim::onnx_import
