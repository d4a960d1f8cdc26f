#include "ops/families.hpp"

namespace tilesim {
namespace {

CodeletCheck noisy(const std::string& source, Settings noise) {
  noise.emplace("round", "sx");
  return forFormats("Quantise<float,float,sx," + source + ",ieee>", Type::Float,
                    {"e4m3fn", "float16"}, noise);
}

CodeletCheck fewBits(const std::string& codelet, const char* scheme) {
  return forFormats("Quantise<float,float,sx," + codelet + ",ieee>", Type::Float,
                    {"e4m3fn", "e5m2"},
                    {{"round", "sx"}, {"random-bits", "3"}, {"sr-scheme", scheme}});
}

}  // namespace

CodeletCheck forFormats(std::string codelet, Type type, std::initializer_list<const char*> formats,
                        const Settings& others) {
  CodeletCheck made{std::move(codelet), type, {}};
  for (const char* format : formats) made.settings.emplace_back(others).emplace("format", format);
  return made;
}

std::vector<CodeletCheck> quantiseChecks() {
  using enum Type;
  const Settings packed = {{"packed", "true"}};
  // clang-format off
  return {
    forFormats("FormatParameters", Float, {"e2m1fn", "binary8p3se", "e=0,m=7,ieee=on,bias=2", "e=6,m=9"}, packed),
    forFormats("Quantise<float,float,rn,magic,ieee>", Float, {"e4m3fn", "e5m2", "float16"}),
    forFormats("Quantise<float,float,sr,magic,ieee>", Float, {"e4m3fn", "e5m2", "float16"}, {{"round", "sr"}}),
    forFormats("Quantise<float,float,rn,any_precision,flushes>", Float, {"e=7,m=0", "e=4,m=0,bias=6"}),
    forFormats("Quantise<float,float,sr,any_precision,saturates,flushes>", Float, {"e=5,m=14,inf=off"}, {{"round", "sr"}, {"saturate", "true"}}),
    forFormats("Quantise<float,float,sr,lifts,ieee>", Float, {"bfloat16"}, {{"round", "sr"}}),
    forFormats("Quantise<float,float,rd,saturates,flushes,infinities>", Float, {"e=4,m=3", "e=8,m=10,subnormals=off"}, {{"round", "rd"}, {"saturate", "true"}}),
    forFormats("Quantise<half,half,sr,magic,ieee,infinities>", Half, {"e5m2", "float8_e3m4"}, {{"round", "sr"}}),
    forFormats("Quantise<half,half,ru,quads,ieee,infinities>", Half, {"e5m2", "float8_e3m4"}, {{"round", "ru"}}),
    fewBits("half_step", "half-step"),
    fewBits("nearest_even", "nearest-even"),
    noisy("laplace", {{"noise", "truncated-laplace"}, {"noise-scale", "0.3"}}),
    noisy("logistic", {{"noise", "logistic"}, {"noise-scale", "0.2"}, {"noise-offset", "0.1"}}),
    noisy("logit_normal,rejects", {{"noise", "truncated-logit-normal"}, {"noise-scale", "1"}, {"noise-min", "0.2"}}),
    noisy("bernoulli", {{"noise", "bernoulli"}, {"noise-p", "0.3"}}),
    forFormats("Quantise<float,float,ro,ieee>", Float, {"e4m3fn", "float16"}, {{"round", "ro"}}),
    forFormats("Quantise<float,float,ro,any_precision,flushes>", Float, {"e=7,m=0", "e=4,m=0,bias=6"}, {{"round", "ro"}}),
    forFormats("Pack<float,uint8>", Float, {"e5m2fnuz", "binary8p1se"}, packed),
    forFormats("Pack<float,uint8,low_nan>", Float, {"e=7,m=0,bias=60"}, packed),
    forFormats("Pack<float,uint16,no_subnormals>", Float, {"e=6,m=9,subnormals=off", "e=4,m=6,subnormals=off"}, packed),
    forFormats("Pack<float,uint16,top_bits>", Float, {"e=8,m=7"}, packed),
    forFormats("Pack<float,uint16,shifted_top_bits>", Float, {"e=8,m=4"}, packed),
    forFormats("Pack<float,uint8,low_half>", Float, {"e4m3fn", "e4m3fnuz", "e2m1fn"}, packed),
    forFormats("Pack<float,uint8,high_half>", Float, {"e5m2", "e=5,m=2,bias=3"}, packed),
    forFormats("Pack<float,uint16,nearest_bfloat16>", Float, {"bfloat16"}, packed),
    forFormats("Pack<half,uint8,low_half>", Half, {"e4m3fn", "binary8p4se", "e2m1fn"}, packed),
    forFormats("Pack<half,uint8,raised_half,nan_is_sign>", Half, {"e5m2fnuz"}, packed),
  };
  // clang-format on
}

std::vector<CodeletCheck> unpackChecks() {
  using enum Type;
  const Settings toHalf = {{"to", "float16"}};
  return {
      forFormats("Unpack<uint8,half,low_half>", UInt8, {"e4m3fn", "e2m3fn"}, toHalf),
      forFormats("Unpack<uint8,float,nan_is_sign>", UInt8, {"e5m2fnuz", "binary8p4se"}),
      forFormats("Unpack<uint16,half,infinities>", UInt16, {"float16", "e=4,m=6"}, toHalf),
      forFormats("Unpack<uint16,float,top_bits>", UInt16, {"bfloat16"}),
      forFormats("Unpack<uint16,float,shifted_top_bits>", UInt16, {"e=8,m=4"}),
  };
}

}  // namespace tilesim
