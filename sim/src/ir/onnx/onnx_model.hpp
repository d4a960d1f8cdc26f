#pragma once

#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "ir/onnx/element_types.hpp"
#include "support/host_array.hpp"
#include "support/input_file.hpp"
#include "tilesim/sim/ir.hpp"

namespace onnx {
class ModelProto;
}

namespace tilesim::onnx_import {

struct Dimension {
  std::optional<std::size_t> size;
  std::string symbol;  // If it has neither, any size will do.
};

/// A graph's input or output, as the file declares it.
struct Port {
  std::string name;
  ElementType type;
  /// Empty if even the rank is open.
  std::optional<std::vector<Dimension>> dimensions;
  bool hasDefault = false;

  /// "[batch, 4]"
  std::string describeShape() const;
};

/// What the user gives for an input.
struct Feed {
  /// In `chipType`, or for int64 in either. One for each replica has that axis first.
  HostArray array;
  ir::Spread spread = ir::Spread::Broadcast;
};

struct ImportOptions {
  unsigned replicas = 1;
  /// For casts to bfloat16 and FP8, as `quantise` takes it.
  std::string round = "rn";
};

struct Imported {
  ir::Model model;
  /// For each port: null where the model does not read it at run time.
  std::vector<std::optional<ir::Value>> inputs;
  std::vector<std::string> notes;
  std::vector<ElementType> outputTypes;
};

/// An ONNX file whose operators are all known.
class OnnxModel {
 public:
  static constexpr int kNewestOpset = 26;

  explicit OnnxModel(InputFile file);

  const std::vector<Port>& inputs() const { return inputs_; }
  const std::vector<Port>& outputs() const { return outputs_; }
  const std::filesystem::path& path() const { return path_; }
  /// Its own, and those beside it that hold its tensors' external data.
  std::vector<std::filesystem::path> files() const;

  /// There is a feed for each input, which may be null if that has a default. Their shapes fix the
  /// symbolic dimensions, and their elements any shape or axis that is an input.
  Imported import(std::span<const std::shared_ptr<Feed>> feeds, const ImportOptions& options) const;

 private:
  std::filesystem::path path_;
  std::shared_ptr<const onnx::ModelProto> proto_;
  std::vector<Port> inputs_;
  std::vector<Port> outputs_;
};

/// Whether it is named as the next function's files are: FILE.pb.
bool isTensorFile(const std::filesystem::path& path);
/// A file that holds one TensorProto, as ONNX's test data does. It must be of that type.
HostArray readTensorFile(InputFile file, ElementType type);

/// Throws if an element does not fit.
HostArray narrowToInt32(const HostArray& array);

}  // namespace tilesim::onnx_import
