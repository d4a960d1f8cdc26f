#include "tilesim/codelets/matmul.hpp"

#include <fmt/core.h>

#include "families/families.hpp"

namespace tilesim {
namespace {

std::string matmulName(Type input, Type partials) {
  return fmt::format("Matmul<{},{}>", spell(input), spell(partials));
}

std::string matmulSumName(Type partials, Type result) {
  return fmt::format("MatmulSum<{},{}>", spell(partials), spell(result));
}

std::string matmulTransposeName(Type type) {
  return fmt::format("MatmulTranspose<{}>", spell(unsignedOfSize(sizeOf(type))));
}

Field interleavedField(const char* name, Access access, Type type) {
  return {name,
          TensorField{
              .access = access, .type = type, .alignment = kQuadBytes, .wantsInterleaved = true}};
}

Field countField(const char* name) { return field::scalar(name, Type::UInt32); }

Codelet declareMatmul(Type input, Type partials) {
  const Type bits = unsignedOfSize(sizeOf(input));
  Codelet codelet{
      .name = matmulName(input, partials),
      .kind = VertexKind::SupervisorVertex,
      .source = builtinSource("matmul.S", {{"INPUT_BYTES", sizeOf(input)},
                                           {"PARTIAL_BYTES", sizeOf(partials)},
                                           {"OUTPUTS", matmulBlockColumns(input, partials)}}),
      .entry = "apart",
      .fields = {field::input("x", bits), interleavedField("y", Access::Input, bits),
                 interleavedField("partials", Access::InOut, partials), countField("batches"),
                 countField("rows"), countField("depthBlocks"), countField("columnBlocks"),
                 countField("resumes")},
      .separation = Separation{"x", "partials", "anywhere"}};
  if (input == Type::Quarter) {
    codelet.fields.push_back(metadataField("xMetadata"));
    codelet.fields.push_back(metadataField("yMetadata"));
  }
  return codelet;
}

Codelet declareMatmulSum(Type partials, Type result) {
  return {
      .name = matmulSumName(partials, result),
      .source = builtinSource("matmul_sum.S",
                              {{"TERM_BYTES", sizeOf(partials)}, {"SUM_BYTES", sizeOf(result)}}),
      .entry = "interleaved",
      .fields = {field::shares("shares", "sums", kQuadBytes / sizeOf(partials)),
                 field::output("sums", result), interleavedField("terms", Access::Input, partials),
                 countField("parts"), countField("pitch")},
      .separation = Separation{"terms", "sums", "anywhere"}};
}

Codelet declareMatmulTranspose(Type bits) {
  return {.name = matmulTransposeName(bits),
          .source = builtinSource("matmul_transpose.S", {{"ELEMENT_BYTES", sizeOf(bits)}}),
          .entry = "transpose",
          .fields = {field::input("source", bits), field::output("result", bits),
                     countField("slabs"), countField("words")}};
}

}  // namespace

const Codelet& matmulCodelet(Type input, Type partials) {
  return builtinCodelet(matmulName(input, partials));
}

const Codelet& matmulSumCodelet(Type partials, Type result) {
  return builtinCodelet(matmulSumName(partials, result));
}

const Codelet& matmulTransposeCodelet(Type type) {
  return builtinCodelet(matmulTransposeName(type));
}

std::vector<Codelet> matmulCodelets() {
  return {declareMatmul(Type::Float, Type::Float),    declareMatmul(Type::Half, Type::Float),
          declareMatmul(Type::Half, Type::Half),      declareMatmul(Type::Quarter, Type::Half),
          declareMatmulSum(Type::Float, Type::Float), declareMatmulSum(Type::Float, Type::Half),
          declareMatmulSum(Type::Half, Type::Half),   declareMatmulTranspose(Type::UInt8),
          declareMatmulTranspose(Type::UInt16),       declareMatmulTranspose(Type::UInt32)};
}

}  // namespace tilesim
