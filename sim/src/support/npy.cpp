#include "support/npy.hpp"

#include <algorithm>
#include <array>
#include <cstring>
#include <memory>
#include <ostream>
#include <utility>

#include <fmt/core.h>

#include "support/host_array.hpp"
#include "support/npy.hpp"
#include "support/parse.hpp"
#include "tilesim/isa/error.hpp"

namespace tilesim {
namespace {

/// The most that version 1 can hold. Only arrays with named fields need more.
constexpr std::uint32_t kMaxHeaderBytes = 65535;

/// How a file stores an element.
struct Encoding {
  std::string_view code;  // NumPy's kind and size.
  Type type;
  bool holdsCodes = false;

  std::size_t bytes() const { return code[1] - '0'; }
};

// Reading takes the first row with the code, and writing the first with the type.
constexpr std::array<Encoding, 17> kEncodings = {{
    {"b1", Type::Bool},
    {"i1", Type::Int8},
    {"u1", Type::UInt8},
    {"i2", Type::Int16},
    {"u2", Type::UInt16},
    {"i4", Type::Int32},
    {"u4", Type::UInt32},
    {"i8", Type::Int64},
    {"u8", Type::UInt64},
    {"f2", Type::Half},
    {"f4", Type::Float},
    {"f8", Type::Float},
    {"i1", Type::Char},
    {"u1", Type::Quarter},
    {"V1", Type::UInt8, true},
    {"V2", Type::UInt16, true},
    {"f1", Type::UInt8, true},  // float8_e5m2 alone is saved so.
}};

/// Each code, and then NumPy's other spellings of it on 64-bit Linux.
constexpr auto kSpellings = std::to_array<std::string_view>({
    "b1 ? bool bool_ bool8 ",
    "i1 b int8 byte ",
    "u1 B uint8 ubyte ",
    "i2 h int16 short ",
    "u2 H uint16 ushort ",
    "i4 i int32 intc ",
    "u4 I uint32 uintc ",
    "i8 l q n p int64 int int_ intp long longlong ",
    "u8 L Q N P uint64 uint uintp ulong ulonglong ",
    "f2 e float16 half ",
    "f4 f float32 single ",
    "f8 d float64 double float float_ ",
});

const Encoding& encodingOf(std::string_view descr) {
  std::string_view code = descr.substr(descr.find_first_of("<>|=") == 0 ? 1 : 0);
  const auto* spellings =
      std::ranges::find_if(kSpellings, [word = fmt::format(" {} ", code)](std::string_view words) {
        return words.find(word) != std::string_view::npos && std::ranges::count(word, ' ') == 2;
      });
  if (spellings != kSpellings.end()) code = spellings->substr(0, 2);
  const auto* found = std::ranges::find(kEncodings, code, &Encoding::code);
  if (found != kEncodings.end()) return *found;
  if (code.starts_with('O')) throw Error("the array holds pickled Python objects, not numbers");
  throw Error(fmt::format(
      "the element type '{}' is not bool, an integer, float16, float32 or float64", descr));
}

/// Says what a file without the magic string seems to be.
std::string_view describeStranger(std::string_view start) {
  if (start.empty()) return "the file is empty";
  if (start.starts_with("PK")) {
    return "this is a zip archive such as .npz, not a .npy file; save one array with numpy.save";
  }
  if (start.starts_with("\x1F\x8B")) return "this is a gzip file, not a .npy file; unpack it first";
  if (start.starts_with('\x80')) return "this is a pickle, not a .npy file; use numpy.save";
  const bool isText = start.starts_with("\xFF\xFE") ||
                      std::ranges::all_of(start, [](unsigned char c) { return c >= '\t'; });
  return isText ? "this is text, not a .npy file; save the array with numpy.save"
                : "this is not a .npy file; save the array with numpy.save";
}

template <std::size_t Bytes>
void reverseEach(std::span<std::byte> bytes) {
  for (auto element = bytes.begin(); element != bytes.end(); element += Bytes) {
    std::reverse(element, element + Bytes);
  }
}

template <std::size_t Bytes>
void gatherRowMajor(const Shape& shape, const std::byte* from, std::span<std::byte> to) {
  std::vector<std::size_t> stride(shape.size(), Bytes);
  for (std::size_t d = 1; d < shape.size(); ++d) stride[d] = stride[d - 1] * shape[d - 1];

  std::vector<std::size_t> index(shape.size());
  for (std::size_t i = 0; i < to.size(); i += Bytes) {
    std::memcpy(&to[i], from, Bytes);
    for (std::size_t d = shape.size(); d-- > 0;) {
      if (++index[d] < shape[d]) {
        from += stride[d];
        break;
      }
      from -= (shape[d] - 1) * stride[d];
      index[d] = 0;
    }
  }
}

/// Calls `action` with the element size as a constant, so that its loops need no calls.
template <typename Action>
void withElementSize(std::size_t bytes, Action action) {
  switch (bytes) {
    case 1: return action(std::integral_constant<std::size_t, 1>{});
    case 2: return action(std::integral_constant<std::size_t, 2>{});
    case 4: return action(std::integral_constant<std::size_t, 4>{});
    default: return action(std::integral_constant<std::size_t, 8>{});
  }
}

HostArray toRowMajor(const HostArray& columnMajor) {
  HostArray rowMajor(columnMajor.type(), columnMajor.shape());
  withElementSize(sizeOf(rowMajor.type()), [&](auto size) {
    gatherRowMajor<size>(rowMajor.shape(), columnMajor.bytes().data(), rowMajor.bytes());
  });
  rowMajor.originals.resize(columnMajor.originals.size());
  gatherRowMajor<sizeof(double)>(rowMajor.shape(),
                                 std::as_bytes(std::span(columnMajor.originals)).data(),
                                 std::as_writable_bytes(std::span(rowMajor.originals)));
  return rowMajor;
}

class NpyReader {
 public:
  /// `start` is what the file has where the magic string belongs.
  NpyReader(std::shared_ptr<InputFile> file, std::string_view start,
            const std::optional<NpyHeader>& layout)
      : file_(std::move(file)),
        header_(layout ? *layout : readHeader(start)),
        encoding_(encodingOf(header_.descr)),
        dataBytes_(countElements(header_.shape) * encoding_.bytes()) {
    if (const auto present = file_->remaining(); present && *present < dataBytes_) {
      failTruncated(*present);
    }
  }

  NpyContents read(const NpyOptions& options) && {
    const bool hasMore = file_->remaining() > dataBytes_;
    HostArray array = readElements(options);
    if (isColumnMajor()) array = toRowMajor(array);
    if (hasMore) notes_.emplace_back("what follows the first array was ignored");
    return {std::move(array), encoding_.holdsCodes, std::move(notes_)};
  }

 private:
  bool isColumnMajor() const { return header_.fortranOrder && header_.shape.size() > 1; }

  std::string readHeaderBytes(std::size_t count) {
    std::string bytes = file_->readText(count);
    if (bytes.size() < count) throw Error("the file is truncated: it ends within its header");
    return bytes;
  }

  NpyHeader readHeader(std::string_view start) {
    if (start.empty() || !kNpyMagic.starts_with(start)) {
      throw Error(std::string(describeStranger(start)));
    }
    const unsigned version = static_cast<unsigned char>(readHeaderBytes(2).front());
    if (version < 1 || version > 3) {
      throw Error(fmt::format("the .npy version is {}, and only 1 to 3 are known", version));
    }
    const std::string field = readHeaderBytes(version == 1 ? 2 : 4);
    std::uint32_t length = 0;
    std::memcpy(&length, field.data(), field.size());
    if (length > kMaxHeaderBytes) {
      throw Error(
          fmt::format("a header of {} bytes is past the limit of {}", length, kMaxHeaderBytes));
    }
    return parseNpyHeader(readHeaderBytes(length));
  }

  [[noreturn]] void failTruncated(std::uint64_t present) const {
    throw Error(fmt::format("the file is truncated: shape {} needs {} bytes of data, and it has {}",
                            describeShape(header_.shape), dataBytes_, present));
  }

  void readData(std::span<std::byte> bytes) {
    const std::size_t count = file_->read(bytes);
    bytesRead_ += count;
    if (count < bytes.size()) failTruncated(bytesRead_);
    if (header_.descr.starts_with('>')) {
      withElementSize(encoding_.bytes(), [&](auto size) { reverseEach<size>(bytes); });
    }
    if (encoding_.type == Type::Bool) normaliseBools(bytes);
  }

  /// A piece at a time, so that the wide elements are never all in memory.
  template <typename Wide, typename Convert>
  HostArray readNarrowed(Type type, Convert convert) {
    HostArray array(type, header_.shape);
    std::byte* next = array.bytes().data();
    std::vector<Wide> piece(8192);
    for (std::size_t left = array.size(); left > 0; left -= piece.size()) {
      piece.resize(std::min(left, piece.size()));
      readData(std::as_writable_bytes(std::span(piece)));
      for (const Wide wide : piece) {
        const auto element = convert(wide);
        std::memcpy(next, &element, sizeof element);
        next += sizeof element;
      }
    }
    return array;
  }

  HostArray readFloat64(const NpyOptions& options) {
    const Narrowing narrowing = options.float64;
    std::vector<double> originals;
    std::size_t overflows = 0;
    HostArray array = readNarrowed<double>(Type::Float, [&](double wide) {
      const float value = narrow(wide, narrowing);
      if (std::isinf(value) && !std::isinf(wide)) ++overflows;
      if (options.keepsFloat64) originals.push_back(wide);
      return value;
    });
    array.originals = std::move(originals);
    std::string& note = notes_.emplace_back("the chip has no float64: narrowed to float32");
    if (narrowing == Narrowing::ToOdd) note += ", rounding to odd so as not to round twice";
    if (overflows > 0) note += fmt::format("; {} of the elements became infinite", overflows);
    return array;
  }

  HostArray readInt64() {
    notes_.emplace_back("int64 was narrowed to int32, which holds every element");
    return readNarrowed<std::int64_t>(Type::Int32, [](std::int64_t wide) {
      if (!std::in_range<std::int32_t>(wide)) {
        throw Error(fmt::format("int64 is read as int32 here, which cannot hold {}", wide));
      }
      return static_cast<std::int32_t>(wide);
    });
  }

  HostArray leaveInFile() const {
    return {encoding_.type, header_.shape,
            [reader = *this, start = file_->position()](std::size_t first,
                                                        std::span<std::byte> bytes) mutable {
              reader.bytesRead_ = first * reader.encoding_.bytes();
              reader.file_->seek(start + reader.bytesRead_);
              inContext(reader.file_->path().string(), [&] { reader.readData(bytes); });
            }};
  }

  HostArray readElements(const NpyOptions& options) {
    if (encoding_.code == "f8") return readFloat64(options);
    if (encoding_.code == "i8" && options.narrowInt64) return readInt64();
    if (options.defers && file_->remaining() && !isColumnMajor()) return leaveInFile();
    HostArray array(encoding_.type, header_.shape);
    readData(array.bytes());
    return array;
  }

  std::shared_ptr<InputFile> file_;
  NpyHeader header_;
  const Encoding& encoding_;
  std::uint64_t dataBytes_;
  std::uint64_t bytesRead_ = 0;
  std::vector<std::string> notes_;
};

}  // namespace

NpyContents readNpy(InputFile file, const NpyOptions& options,
                    const std::optional<NpyHeader>& layout) {
  const std::string start = file.readText(layout ? 0 : kNpyMagic.size());
  const auto shared = std::make_shared<InputFile>(std::move(file));
  return inContext(shared->path().string(),
                   [&] { return NpyReader(shared, start, layout).read(options); });
}

void writeNpy(std::ostream& out, const HostArray& array) {
  const Encoding& encoding = *std::ranges::find(kEncodings, array.type(), &Encoding::type);
  const char order = encoding.bytes() == 1 ? '|' : '<';
  out << formatNpyPreamble({order + std::string(encoding.code), false, array.shape()});
  array.streamTo([&](std::size_t /*first*/, std::span<const std::byte> bytes) {
    out.write(reinterpret_cast<const char*>(bytes.data()), std::ssize(bytes));
  });
}

}  // namespace tilesim
