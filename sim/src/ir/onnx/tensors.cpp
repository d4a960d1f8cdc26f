#include "ir/onnx/tensors.hpp"

#include <algorithm>
#include <bit>
#include <cstring>
#include <fstream>
#include <map>

#include <fmt/core.h>
#include <google/protobuf/io/coded_stream.h>
#include <google/protobuf/stubs/logging.h>

#include "support/host_array.hpp"
#include "support/parse.hpp"
#include "support/text.hpp"

namespace tilesim::onnx_import {
namespace {

namespace fs = std::filesystem;

/// Protocol buffers cannot be larger.
constexpr std::size_t kMaxMessageBytes = INT32_MAX;
/// A graph within a graph is three messages down. This is enough for the importer to name the
/// cause.
constexpr int kMaxMessageDepth = 1000;

void requireCount(std::size_t given, std::size_t needed, std::string_view unit) {
  if (given != needed)
    throw Error(fmt::format("its shape needs {} {}, and it has {}", needed, unit, given));
}

/// With links followed, so that none leads out.
fs::path findBeside(const fs::path& directory, const std::string& location) {
  std::error_code error;
  const fs::path home = fs::canonical(directory.empty() ? "." : directory, error);
  fs::path file = fs::weakly_canonical(home / location, error);
  if (error || home.empty() || fs::path(location).is_absolute() ||
      std::ranges::mismatch(home, file).in1 != home.end()) {
    throw Error(fmt::format("its data is in '{}', which is not beside the model", location));
  }
  if (!fs::is_regular_file(file, error)) {
    throw Error(
        fmt::format("its data is in '{}', and there is no such file beside the model", location));
  }
  return file;
}

HostArray readExternal(const onnx::TensorProto& tensor, Type type, const Shape& shape,
                       const fs::path& directory) {
  std::map<std::string, std::string> keys = {{"offset", "0"}};
  for (const auto& entry : tensor.external_data()) keys[entry.key()] = entry.value();
  const fs::path path = findBeside(directory, keys["location"]);
  const std::uint64_t offset = parseUnsigned(keys["offset"]);
  const std::size_t bytes = countElements(shape) * sizeOf(type);
  if (keys.contains("length")) requireCount(parseUnsigned(keys["length"]), bytes, "bytes");
  const std::uint64_t size = fs::file_size(path);
  requireCount(std::min(size - std::min(offset, size), bytes), bytes,
               "bytes in " + keys["location"]);

  HostArray array(type, shape);
  std::ifstream file(path, std::ios::binary);
  file.seekg(static_cast<std::streamoff>(offset));
  if (!file.read(reinterpret_cast<char*>(array.bytes().data()), std::ssize(array.bytes()))) {
    throw Error(fmt::format("cannot read {}", path.string()));
  }
  if (type == Type::Bool) normaliseBools(array.bytes());
  return array;
}

HostArray fromList(const auto& list, Type type, const Shape& shape) {
  requireCount(list.size(), countElements(shape), "elements");
  HostArray array(type, shape);
  std::size_t i = 0;
  for (auto element : list) {
    if (type == Type::Bool) element = element != 0;
    std::memcpy(&array.bytes()[sizeOf(type) * i++], &element, sizeOf(type));
  }
  return array;
}

/// Returns `read()`. An `Error` names the tensor.
auto inTensor(const onnx::TensorProto& tensor, const auto& read) {
  return inContext(
      tensor.name().empty() ? "its tensor" : fmt::format("the tensor '{}'", tensor.name()), read);
}

}  // namespace

Shape declaredShape(const onnx::TensorProto& tensor) {
  return inTensor(tensor, [&] {
    if (std::ranges::any_of(tensor.dims(), [](std::int64_t size) { return size < 0; })) {
      throw Error("it has a negative dimension");
    }
    return Shape(tensor.dims().begin(), tensor.dims().end());
  });
}

std::size_t declaredBytes(const onnx::TensorProto& tensor) {
  const Shape shape = declaredShape(tensor);
  return inTensor(tensor, [&] {
    return countElements(shape) * sizeOf(constantType(ElementType{tensor.data_type()}));
  });
}

HostArray readTensor(const onnx::TensorProto& tensor, const fs::path& directory) {
  const Shape shape = declaredShape(tensor);
  return inTensor(tensor, [&] {
    const Type type = constantType(ElementType{tensor.data_type()});
    if (tensor.data_location() == onnx::TensorProto::EXTERNAL) {
      return readExternal(tensor, type, shape, directory);
    }
    if (tensor.has_raw_data()) {
      requireCount(tensor.raw_data().size(), countElements(shape) * sizeOf(type), "bytes");
      HostArray array(type, shape);
      std::ranges::copy(std::as_bytes(std::span(tensor.raw_data())), array.bytes().begin());
      if (type == Type::Bool) normaliseBools(array.bytes());
      return array;
    }
    if (type == Type::Float) return fromList(tensor.float_data(), type, shape);
    if (type == Type::UInt64) return fromList(tensor.double_data(), type, shape);
    if (type == Type::Int64) return fromList(tensor.int64_data(), type, shape);
    if (type == Type::UInt32) return fromList(tensor.uint64_data(), type, shape);
    return fromList(tensor.int32_data(), type, shape);
  });
}

void parseFile(InputFile& file, google::protobuf::MessageLite& message, std::string_view kind) {
  const std::string name = file.path().string();
  const std::string bytes = file.readAll(kMaxMessageBytes);
  if (bytes.starts_with("version https://git-lfs")) {
    throw Error(name + " is a Git LFS pointer, not the file itself; run 'git lfs pull'");
  }
  const google::protobuf::LogSilencer quiet;
  google::protobuf::io::CodedInputStream stream(reinterpret_cast<const std::uint8_t*>(bytes.data()),
                                                static_cast<int>(bytes.size()));
  stream.SetRecursionLimit(kMaxMessageDepth);
  if (bytes.empty() || !message.ParseFromCodedStream(&stream) || !stream.ConsumedEntireMessage()) {
    throw Error(fmt::format("{} is not {}, or is damaged", name, kind));
  }
}

bool isTensorFile(const fs::path& path) { return lowerCase(path.string()).ends_with(".pb"); }

HostArray readTensorFile(InputFile file, ElementType type) {
  onnx::TensorProto tensor;
  parseFile(file, tensor, "an ONNX tensor");
  return inContext(file.path().string(), [&] {
    const ElementType given{tensor.data_type()};
    // Old test data calls bfloat16 uint16.
    if (hostType(given) != hostType(type) || (formatOf(given) && given != type)) {
      throw Error(fmt::format("it holds {}, and the input is {}", nameOf(given), nameOf(type)));
    }
    return readTensor(tensor, file.path().parent_path());
  });
}

HostArray narrowToInt32(const HostArray& array) {
  HostArray narrow(Type::Int32, array.shape());
  for (std::size_t i = 0; i < array.size(); ++i) {
    const auto value = static_cast<std::int64_t>(array.bits(i));
    if (!std::in_range<std::int32_t>(value)) {
      throw Error(fmt::format("the chip holds int64 as int32, which cannot hold {}", value));
    }
    narrow.setBits(i, array.bits(i));
  }
  return narrow;
}

double float64At(const HostArray& array, std::size_t index) {
  return std::bit_cast<double>(array.bits(index));
}

HostArray narrowToFloat32(const HostArray& array, Narrowing narrowing) {
  HostArray floats(Type::Float, array.shape());
  for (std::size_t i = 0; i < array.size(); ++i) {
    floats.setBits(i, std::bit_cast<std::uint32_t>(narrow(float64At(array, i), narrowing)));
  }
  return floats;
}

}  // namespace tilesim::onnx_import
