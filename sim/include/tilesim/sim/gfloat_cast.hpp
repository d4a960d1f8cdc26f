#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>

#include "tilesim/codelets/quantise.hpp"
#include "tilesim/sim/float_format.hpp"
#include "tilesim/sim/graph.hpp"
#include "tilesim/sim/program.hpp"

namespace tilesim {

enum class NoiseDensity : std::uint8_t {
  Uniform,
  Normal,
  TruncatedNormal,
  Laplace,
  TruncatedLaplace,
  Logistic,
  TruncatedLogistic,
  LogitNormal,
  TruncatedLogitNormal,
  Bernoulli,
};

/// What is added to the remainder of a magnitude, in quanta. docs/reference/formats.md has the
/// formulas.
struct Noise {
  NoiseDensity density = NoiseDensity::Uniform;
  double offset = 0;
  double scale = 0;
  double min = 0;
  double max = 0;
  double truncationProbability = 0;  // For Bernoulli.
};

struct RoundConfig {
  RoundMode mode = RoundMode::RN;
  /// Overflow gives the largest value. It is the opposite of popfloat's "nanoo".
  bool saturate = false;
  /// For SX, as are the next two. At most 23 are used, or 10 if the calculation type is half.
  unsigned randomBits = 24;
  FewBitScheme scheme = FewBitScheme::Truncate;
  std::optional<Noise> noise;
};

/// Types that are left out follow from the format's class.
struct FormatConfig {
  FloatFormat format;
  /// Float or half. It has a say in the class.
  std::optional<Type> requestedCalculation;
  /// Float or half. It has none.
  std::optional<Type> calculation;
  /// Float or half for values. Int8 or int16 for left-aligned codes, uint8 or uint16 for
  /// right-aligned ones.
  std::optional<Type> storage;
  /// Float or half: what unpacking gives.
  std::optional<Type> native;
};

/// popfloat's classes, which decide the default types.
enum class FormatClass : std::uint8_t {
  MinNormAlignGf8,
  OneFiveTwoGf8,
  MaxNormAlignGf8,
  QuantisedFp16,
  IeeeFp16,
  EnableDenormGf16,
  NoDenormGf16,
  Bfloat16,
  QuantisedFp32,
};

/// Casts between float or half and any other float format, on the tiles.
///
/// Results are laid out like their inputs, or linearly if an input names an element twice. Random
/// modes draw from the generators as they are, so call `setSeed` first. A refusal is an `Error`,
/// and leaves the graph unchanged.
class GfloatCast {
 public:
  GfloatCast(const FormatConfig& format, const RoundConfig& rounding);

  /// From popfloat's option names, such as {"roundMode", "RN"}, which alone has no default.
  static GfloatCast fromOptions(const std::map<std::string, std::string>& options);

  const FloatFormat& format() const { return format_; }
  const RoundConfig& rounding() const { return rounding_; }
  FormatClass formatClass() const { return class_; }
  Type calculationType() const { return calculation_; }
  Type storageType() const { return storage_; }
  Type nativeType() const { return native_; }
  bool isPacked() const { return storage_ != Type::Float && storage_ != Type::Half; }

  /// Adds the step that works out the kernels' constants. It must run before any cast.
  void createCastOpParamsTensor(Graph& graph, program::Sequence& program,
                                const std::string& name = "parameters");
  /// The same from one uint32, a `FloatFormat::descriptor`, which is read each time the step runs.
  /// Nothing can check it then. It must be of a valid format that suits the types above, and agree
  /// with `format()` on `ieee` and on having 8 exponent bits.
  void createCastOpParamsTensor(Graph& graph, program::Sequence& program, const Tensor& descriptor,
                                const std::string& name = "parameters");

  /// Quantises and, if need be, packs: the result has the storage type.
  Tensor castNativeToGfloat(Graph& graph, const Tensor& input, program::Sequence& program,
                            const std::string& name = "quantise") const;
  /// The same for SR or SX, which take the low bits of a uint32 for each element, and draw nothing.
  Tensor castNativeToGfloat(Graph& graph, const Tensor& input, const Tensor& randomBits,
                            program::Sequence& program, const std::string& name = "quantise") const;
  /// Only quantises: in place of codes, the result has the calculation type.
  Tensor castNativeToGfloat(Graph& graph, const Tensor& input, ComputeSet computeSet) const;

  /// These never pack.
  void castNativeToGfloatInPlace(Graph& graph, const Tensor& tensor, program::Sequence& program,
                                 const std::string& name = "quantise") const;
  void castNativeToGfloatInPlace(Graph& graph, const Tensor& tensor, ComputeSet computeSet) const;

  /// Unpacks codes of the storage type, exactly, to the native type.
  Tensor castGfloatToNative(Graph& graph, const Tensor& codes, program::Sequence& program,
                            const std::string& name = "unpack") const;
  /// The same, to the calculation type.
  Tensor castGfloatToNative(Graph& graph, const Tensor& codes, ComputeSet computeSet) const;

 private:
  class Builder;

  FloatFormat format_;
  RoundConfig rounding_;
  FormatClass class_ = FormatClass::QuantisedFp32;
  Type calculation_ = Type::Float;
  Type storage_ = Type::Float;
  Type native_ = Type::Float;
  std::optional<Tensor> parameters_;
  bool formatVaries_ = false;
};

}  // namespace tilesim
