#pragma once

#include <cstring>

#include <fmt/format.h>
#include <google/protobuf/text_format.h>
#include <onnx/onnx_pb.h>

#include "sim/cli/command_line.hpp"
#include "support/npy_bytes.hpp"

// Pieces of ONNX graphs, in protobuf's text format.
namespace tilesim {

using Json = nlohmann::json;
using Words = std::vector<std::string>;

constexpr int kFloat = 1;
constexpr int kInt64 = 7;
constexpr int kBool = 9;
constexpr int kHalf = 10;
constexpr int kDouble = 11;
constexpr int kUInt32 = 12;
constexpr int kBFloat16 = 16;
constexpr int kE4m3fn = 17;

/// A dimension that starts with a digit is a size, and any other a symbol.
inline std::string input(const std::string& name, int type, const Words& dimensions) {
  std::string shape;
  for (const std::string& dimension : dimensions) {
    shape += fmt::format(fmt::runtime(std::isdigit(dimension[0]) != 0 ? "dim {{dim_value: {}}}"
                                                                      : "dim {{dim_param: '{}'}}"),
                         dimension);
  }
  return fmt::format("input {{name: '{}' type {{tensor_type {{elem_type: {} shape {{{}}}}}}}}}",
                     name, type, shape);
}

inline std::string untyped(const std::string& kind, const Words& names) {
  std::string text;
  for (const std::string& name : names) text += fmt::format("{} {{name: '{}'}}", kind, name);
  return text;
}

inline std::string outputs(const Words& names) { return untyped("output", names); }

inline std::string node(const std::string& type, const Words& in, const Words& out,
                        const std::string& rest = "") {
  const std::size_t dot = type.rfind('.');
  std::string text = fmt::format("node {{op_type: '{}' domain: '{}' {} ", type.substr(dot + 1),
                                 dot == std::string::npos ? "" : type.substr(0, dot), rest);
  for (const std::string& name : in) text += fmt::format("input: '{}' ", name);
  for (const std::string& name : out) text += fmt::format("output: '{}' ", name);
  return text + '}';
}

inline std::string integer(const std::string& name, std::int64_t value) {
  return fmt::format("attribute {{name: '{}' type: INT i: {}}}", name, value);
}
inline std::string real(const std::string& name, double value) {
  return fmt::format("attribute {{name: '{}' type: FLOAT f: {}}}", name, value);
}
inline std::string text(const std::string& name, const std::string& value) {
  return fmt::format("attribute {{name: '{}' type: STRING s: '{}'}}", name, value);
}
inline std::string integers(const std::string& name, const std::string& list) {
  return fmt::format("attribute {{name: '{}' type: INTS ints: [{}]}}", name, list);
}
inline std::string subgraph(const std::string& name, const std::string& graph) {
  return fmt::format("attribute {{name: '{}' type: GRAPH g {{{}}}}}", name, graph);
}

/// `field` is the list of TensorProto that holds that type.
inline std::string initializer(const std::string& name, int type, const std::string& dimensions,
                               const std::string& field, const std::string& list) {
  return fmt::format("initializer {{name: '{}' data_type: {} dims: [{}] {}_data: [{}]}}", name,
                     type, dimensions, field, list);
}

class ModelFiles : public CommandLine {
 protected:
  /// As m.onnx.
  void save(const std::string& graph, int opset = 24, const std::string& functions = "") const {
    onnx::ModelProto model;
    const std::string source = fmt::format(
        "ir_version: 12 opset_import {{version: {}}} graph {{{}}} {}", opset, graph, functions);
    ASSERT_TRUE(google::protobuf::TextFormat::ParseFromString(source, &model));
    directory.write("m.onnx", model.SerializeAsString());
  }

  /// Checks them against the golden model too.
  std::vector<Json> valuesOf(const std::string& flags = "") const {
    const Json summary = summaryOf("run m.onnx --verify --check --tiles 4 " + flags);
    std::vector<Json> values;
    for (const Json& output : summary["outputs"]) values.push_back(output.value("values", Json()));
    return values;
  }

  template <typename T>
  std::vector<T> elementsOf(const std::string& npyFile) const {
    const std::string file = directory.read(npyFile);
    const std::string data = file.substr(file.find('\n', 10) + 1);
    std::vector<T> elements(data.size() / sizeof(T));
    std::ranges::copy(data, reinterpret_cast<char*>(elements.data()));
    return elements;
  }

  /// A step of data-parallel training, whose result is equal everywhere only if states are managed.
  void saveTrainingStep() const {
    save(input("w", kHalf, {"64"}) + node("RandomNormalLike", {"w"}, {"noise"}) +
         node("Mul", {"noise", "w"}, {"gradient"}) +
         node("tilesim.AllReduce", {"gradient"}, {"total"}) +
         node("Sub", {"w", "total"}, {"updated"}) + outputs({"gradient", "updated"}));
  }
};

}  // namespace tilesim
