#include <bit>
#include <cmath>
#include <csignal>
#include <limits>
#include <numeric>
#include <random>

#include <fcntl.h>
#include <gmock/gmock.h>
#include <sys/resource.h>
#include <unistd.h>

#include "support/npy.hpp"
#include "support/npy_bytes.hpp"
#include "support/output_file.hpp"
#include "support/scratch_directory.hpp"
#include "tilesim/isa/error.hpp"
#include "tilesim/isa/half.hpp"

namespace tilesim {
namespace {

namespace fs = std::filesystem;
using namespace std::string_literals;
using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::ThrowsMessage;

auto failsWith(const std::string& text) { return ThrowsMessage<Error>(HasSubstr(text)); }

std::string textOf(const HostArray& array) {
  std::string text;
  for (std::size_t i = 0; i < array.size(); ++i) text += (i == 0 ? "" : " ") + array.text(i);
  return text;
}

class Npy : public testing::Test {
 protected:
  NpyContents read(const std::string& bytes, const NpyOptions& options = {}) const {
    return readNpy(InputFile(directory.write("x.npy", bytes)), options);
  }

  void expectRefused(const std::string& bytes, const std::string& cause) const {
    EXPECT_THAT([&] { read(bytes); },
                ThrowsMessage<Error>(AllOf(HasSubstr("x.npy: "), HasSubstr(cause))));
  }

  static NpyContents readThroughPipe(const std::string& bytes) {
    std::array<int, 2> ends{};
    EXPECT_EQ(pipe(ends.data()), 0);
    EXPECT_EQ(write(ends[1], bytes.data(), bytes.size()), std::ssize(bytes));
    close(ends[1]);
    return readNpy(InputFile("/dev/fd/" + std::to_string(ends[0])));
  }

  ScratchDirectory directory;
};

TEST_F(Npy, StreamsADeferredArrayInPiecesAndCanStillLoadIt) {
  std::vector<std::uint32_t> values(700'001);
  std::iota(values.begin(), values.end(), 0);
  std::string swapped = bytesOf(values);
  for (auto word = swapped.begin(); word != swapped.end(); word += 4) std::reverse(word, word + 4);
  const NpyContents file = read(npyBytes(">u4", "(700001,)", swapped) + "more", {.defers = true});
  EXPECT_THAT(file.notes, ElementsAre(HasSubstr("ignored")));

  std::string streamed;
  file.array.streamTo([&](std::size_t first, std::span<const std::byte> piece) {
    EXPECT_EQ(4 * first, streamed.size());
    EXPECT_LT(piece.size(), swapped.size());
    streamed.append(reinterpret_cast<const char*>(piece.data()), piece.size());
  });
  EXPECT_TRUE(streamed == bytesOf(values));
  EXPECT_EQ(file.array.bits(700'000), 700'000);
}

TEST_F(Npy, NamesADeferredFileThatHasShrunk) {
  const NpyContents file =
      read(npyBytes("|u1", "(100000,)", std::string(100'000, 'a')), {.defers = true});
  fs::resize_file(directory / "x.npy", 50'000);
  EXPECT_THAT([&] { file.array.load(); }, failsWith("x.npy: the file is truncated"));
}

TEST_F(Npy, ReadsFortranOrder) {
  const auto [array, codes, notes] = read(npyBytes("|u1", "(2, 3)", "\1\4\2\5\3\6", "True"));
  EXPECT_THAT(array.shape(), ElementsAre(2, 3));
  EXPECT_EQ(textOf(array), "1 2 3 4 5 6");
  EXPECT_THAT(notes, IsEmpty());
}

TEST_F(Npy, ReadsBigEndianFortranOrderInThreeDimensions) {
  std::string data;
  for (int k = 0; k < 4; ++k) {
    for (int j = 0; j < 3; ++j) {
      for (int i = 0; i < 2; ++i) data += {'\1', static_cast<char>(i * 12 + j * 4 + k)};
    }
  }
  const HostArray array = read(npyBytes(">u2", "(2, 3, 4)", data, "True")).array;
  ASSERT_EQ(array.size(), 24);
  for (std::size_t i = 0; i < array.size(); ++i) EXPECT_EQ(array.bits(i), 256 + i);
}

TEST_F(Npy, ReadsBigEndian) {
  EXPECT_EQ(textOf(read(npyBytes(">f4", "(2,)", "\x3F\xC0\0\0\xC0\0\0\0"s)).array), "1.5 -2");
  EXPECT_EQ(textOf(read(npyBytes(">f8", "(1,)", "\x3F\xF8\0\0\0\0\0\0"s)).array), "1.5");
}

TEST_F(Npy, ReadsEveryVersion) {
  const std::string header = "{'descr': '<i2', 'fortran_order': False, 'shape': (1,), }";
  for (const char version : {'\1', '\2', '\3'}) {
    EXPECT_EQ(textOf(read(npyWithHeader(header, "\xFE\xFF", version)).array), "-2");
  }
  expectRefused(npyWithHeader(header, "\xFE\xFF", 4), "version is 4");
}

TEST_F(Npy, ReadsHeadersFromOtherWriters) {
  const auto contents =
      read(npyWithHeader(R"({"shape":(1L,2L),"fortran_order":False,"descr":"u1"})", "\7\11"));
  EXPECT_THAT(contents.array.shape(), ElementsAre(1, 2));
  EXPECT_EQ(textOf(contents.array), "7 9");
}

TEST_F(Npy, KeepsScalarAndEmptyShapes) {
  const HostArray scalar = read(npyBytes("<f4", "()", bytesOf<float>({2.5F}))).array;
  EXPECT_THAT(scalar.shape(), IsEmpty());
  EXPECT_EQ(textOf(scalar), "2.5");
  const HostArray empty = read(npyBytes("<f4", "(0, 3)", "", "True")).array;
  EXPECT_THAT(empty.shape(), ElementsAre(0, 3));
  EXPECT_EQ(empty.size(), 0);
}

TEST_F(Npy, NarrowsFloat64WithANote) {
  const auto contents = read(npyBytes("<f8", "(3,)", bytesOf<double>({0.1, -1e300, INFINITY})));
  EXPECT_EQ(contents.array.type(), Type::Float);
  EXPECT_EQ(textOf(contents.array), "0.1 -inf inf");
  EXPECT_THAT(contents.notes, ElementsAre(AllOf(HasSubstr("narrowed to float32"),
                                                HasSubstr("1 of the elements became infinite"))));
}

TEST_F(Npy, NarrowsArraysLongerThanItsBuffer) {
  std::vector<double> values(20001);
  for (std::size_t i = 0; i < values.size(); ++i) values[i] = static_cast<double>(i);
  const HostArray array = read(npyBytes("<f8", "(20001,)", bytesOf(values))).array;
  for (std::size_t i = 0; i < values.size(); ++i) ASSERT_EQ(array.text(i), std::to_string(i));
}

TEST_F(Npy, NarrowsToOddSoThatAnFp8TieIsNotInvented) {
  // 1.0625 is midway between two E4M3 values, and this lies just above it.
  const std::string file = npyBytes("<f8", "(1,)", bytesOf<double>({1.0625 + 0x1p-30}));
  EXPECT_EQ(read(file).array.bits(0), 0x3F880000);
  EXPECT_EQ(read(file, {.float64 = Narrowing::ToOdd}).array.bits(0), 0x3F880001);
}

TEST(Narrowing, ToOddThenToHalfIsOneRounding) {
  std::mt19937_64 random(1);
  for (HalfBits half = 0; half < 0x7BFF; ++half) {
    const double midpoint = (double{halfToFloat(half)} + halfToFloat(half + 1)) / 2;
    const double nudge = std::ldexp(midpoint, -25 - static_cast<int>(random() % 25));
    ASSERT_EQ(nearestHalf(narrow(midpoint - nudge, Narrowing::ToOdd)), half);
    ASSERT_EQ(nearestHalf(narrow(-midpoint - nudge, Narrowing::ToOdd)), 0x8000 | (half + 1));
    ASSERT_EQ(narrow(midpoint, Narrowing::ToOdd), midpoint);
  }
  EXPECT_EQ(narrow(1e300, Narrowing::ToOdd), std::numeric_limits<float>::max());
  EXPECT_TRUE(std::isnan(narrow(NAN, Narrowing::ToOdd)));
}

TEST_F(Npy, NarrowsInt64OnlyWhenAskedAndExact) {
  const std::string small = npyBytes("<i8", "(2,)", bytesOf<std::int64_t>({-2147483648, 7}));
  EXPECT_EQ(read(small).array.type(), Type::Int64);
  const auto narrowed = read(small, {.narrowInt64 = true});
  EXPECT_EQ(narrowed.array.type(), Type::Int32);
  EXPECT_EQ(textOf(narrowed.array), "-2147483648 7");
  EXPECT_THAT(narrowed.notes, ElementsAre(HasSubstr("int32")));

  const std::string large = npyBytes("<i8", "(1,)", bytesOf<std::int64_t>({2147483648}));
  EXPECT_THAT([&] { read(large, {.narrowInt64 = true}); }, failsWith("cannot hold 2147483648"));
}

TEST_F(Npy, ReadsNarrowFloatsAsCodes) {
  for (const auto& [descr, text] : {std::pair{"<V1", "56"}, {"<f1", "56"}, {"|V2", "312"}}) {
    const auto contents = read(npyBytes(descr, "(1,)", "\x38\x01"));
    EXPECT_TRUE(contents.holdsCodes);
    EXPECT_EQ(textOf(contents.array), text);
  }
  EXPECT_FALSE(read(npyBytes("|u1", "(1,)", "a")).holdsCodes);
}

TEST_F(Npy, SaysWhenASecondArrayIsIgnored) {
  const std::string one = npyBytes("|b1", "(1,)", "\1");
  EXPECT_THAT(read(one + one).notes, ElementsAre(HasSubstr("ignored")));
}

TEST_F(Npy, RefusesHugeShapesBeforeAllocating) {
  expectRefused(npyBytes("<f4", "(4294967296, 4294967296)", ""), "too large");
  expectRefused(npyBytes("<f4", "(0, 4294967296, 4294967296)", ""), "too large");
  expectRefused(npyBytes("<f4", "(99999999999999999999999,)", ""), "expected a dimension");
  expectRefused(npyBytes("<f8", "(4294967296,)", "abcd"), "needs 34359738368 bytes");
  expectRefused("\x93NUMPY\2\0\xFF\xFF\xFF\xFF"s, "past the limit of 65535");
  std::string ones;
  for (int i = 0; i < 65; ++i) ones += "1,";
  expectRefused(npyBytes("|u1", "(" + ones + ")", "a"), "65 dimensions");
}

TEST_F(Npy, RefusesAFileCutAtAnyPoint) {
  const std::string whole = npyBytes("<f4", "(2,)", bytesOf<float>({1, 2}));
  for (std::size_t size = 1; size < whole.size(); ++size) {
    expectRefused(whole.substr(0, size), "truncated");
  }
}

TEST_F(Npy, RefusesWhatIsNotNumbers) {
  expectRefused(npyBytes("|O", "(2,)", "\x80\x04"), "pickled");
  expectRefused(npyBytes("<c8", "(1,)", "12345678"), "'<c8'");
  expectRefused(npyBytes("<U1", "(1,)", "1234"), "'<U1'");
  expectRefused(npyBytes("", "(1,)", "1234"), "element type ''");
  expectRefused(
      npyWithHeader("{'descr': [('a', '<f4')], 'fortran_order': False, 'shape': (1,), }", "1234"),
      "named fields");
}

TEST_F(Npy, RefusesDamagedHeaders) {
  expectRefused(npyBytes("<f4", "(-1,)", ""), "expected a dimension");
  expectRefused(npyBytes("<f4", "(1,)", "1234", "0"), "True or False");
  expectRefused(npyWithHeader("{'descr': '<f4', 'shape': ()}", "1234"), "'fortran_order'");
  expectRefused(npyWithHeader("{'shape': (1,), 'shape': (2,)}", ""), "once each");
  expectRefused(npyWithHeader("{'descr", ""), "the end of a string");
}

TEST_F(Npy, NamesFilesOfOtherKinds) {
  expectRefused("PK\3\4\x14\0\0\0"s, ".npz");
  expectRefused("1.5,2.5\r\n3,4\r\n", "this is text");
  expectRefused(
      "\xEF\xBB\xBF"
      "1.5\n",
      "this is text");
  expectRefused("\x1F\x8B\x08\0\0\0"s, "gzip");
  expectRefused("\x80\x04\x95\0\0\0"s, "pickle");
  expectRefused(bytesOf<float>({1, 2}), "this is not a .npy file");
  expectRefused("", "empty");
  EXPECT_THAT([&] { readNpy(InputFile(directory / "absent.npy")); },
              failsWith("absent.npy: No such file"));
  EXPECT_THAT([&] { readNpy(InputFile(directory.path())); }, failsWith("Is a directory"));
}

TEST_F(Npy, ReadsPipes) {
  const std::string whole = npyBytes("<f4", "(2,)", bytesOf<float>({1, 2}));
  EXPECT_EQ(textOf(readThroughPipe(whole).array), "1 2");
  EXPECT_THAT([&] { readThroughPipe(whole.substr(0, whole.size() - 1)); },
              failsWith("needs 8 bytes of data, and it has 7"));
}

TEST_F(Npy, WritesWhatNumPyWrites) {
  for (const std::string& file : {npyBytes("<f2", "(1, 2)", "abcd"), npyBytes("<f4", "()", "abcd"),
                                  npyBytes("|i1", "(3,)", "abc"), npyBytes("<u8", "(0, 3)", "")}) {
    std::ostringstream out;
    writeNpy(out, read(file).array);
    EXPECT_EQ(out.str(), file);
  }
}

TEST(HostArray, PrintsHalvesSoThatTheirRoundingShows) {
  HostArray array(Type::Half, {7});
  std::size_t index = 0;
  for (const unsigned bits : {0x2E66, 0x3C01, 0x7BFF, 0x0001, 0x8000, 0x5640, 0xFC00}) {
    array.setBits(index++, bits);
  }
  EXPECT_EQ(textOf(array), "0.099975586 1.0009766 65504 5.9604645e-08 -0 100 -inf");
}

class Output : public testing::Test {
 protected:
  static void writeAndCommit(const fs::path& path, const std::string& text) {
    OutputFile file(path);
    file.stream() << text;
    file.commit();
  }

  ScratchDirectory directory;
  fs::path old = directory.write("old", "before");
};

TEST_F(Output, ReplacesTheDestinationOnlyOnCommit) {
  fs::permissions(old, fs::perms::owner_all);
  OutputFile file(old);
  file.stream() << "after" << '!';
  file.close();
  EXPECT_EQ(directory.read("old"), "before");
  file.commit();
  EXPECT_EQ(directory.read("old"), "after!");
  EXPECT_EQ(fs::status(old).permissions(), fs::perms::owner_all);
  EXPECT_THAT(directory.names(), ElementsAre("old"));
}

TEST_F(Output, LeavesNothingWithoutCommit) {
  OutputFile(old).stream() << "after";
  OutputFile(directory / "new").stream() << "after";
  EXPECT_EQ(directory.read("old"), "before");
  EXPECT_THAT(directory.names(), ElementsAre("old"));
}

TEST_F(Output, NoticesAnUnwritablePathAtOnce) {
  fs::create_symlink("loop", directory / "loop");
  const auto opening = [](const fs::path& path) { return [path] { OutputFile{path}; }; };
  EXPECT_THAT(opening(directory / "absent/y"), failsWith("absent/y: No such file"));
  EXPECT_THAT(opening(directory / "absent/"), failsWith("No such file"));
  EXPECT_THAT(opening(directory.path()), failsWith("Is a directory"));
  EXPECT_THAT(opening(old / "y"), failsWith("Not a directory"));
  EXPECT_THAT(opening(directory / "loop"), failsWith("symbolic links"));
  EXPECT_THAT(opening(""), failsWith("empty"));
}

TEST_F(Output, WritesThroughSymbolicLinks) {
  fs::create_symlink("old", directory / "link");
  fs::create_symlink("new", directory / "dangling");
  writeAndCommit(directory / "link", "one");
  writeAndCommit(directory / "dangling", "two");
  EXPECT_EQ(directory.read("old"), "one");
  EXPECT_EQ(directory.read("new"), "two");
  EXPECT_TRUE(fs::is_symlink(directory / "link") && fs::is_symlink(directory / "dangling"));
}

TEST_F(Output, WritesPipesDirectly) {
  const fs::path fifo = directory / "fifo";
  ASSERT_EQ(mkfifo(fifo.c_str(), S_IRWXU), 0);
  const int reader = open(fifo.c_str(), O_RDONLY | O_NONBLOCK);
  writeAndCommit(fifo, "abc");
  std::string received(3, ' ');
  EXPECT_EQ(read(reader, received.data(), received.size()), 3);
  close(reader);
  EXPECT_EQ(received, "abc");
  EXPECT_TRUE(fs::is_fifo(fifo));
}

TEST_F(Output, RefusesTwoNamesForOneFile) {
  fs::create_symlink("new", directory / "link");
  OutputFiles files;
  files.open(directory / "new");
  EXPECT_THAT([&] { files.open(directory / "./new"); }, failsWith("the same file"));
  EXPECT_THAT([&] { files.open(directory / "link"); }, failsWith("the same file"));
  files.open("/dev/null");
  EXPECT_NO_THROW(files.open("/dev/null"));
}

/// Makes files fail to grow past 16 bytes, as on a full disk.
class FullDisk {
 public:
  FullDisk() {
    getrlimit(RLIMIT_FSIZE, &limit_);
    const rlimit small = {16, limit_.rlim_max};
    setrlimit(RLIMIT_FSIZE, &small);
  }
  ~FullDisk() {
    setrlimit(RLIMIT_FSIZE, &limit_);
    std::signal(SIGXFSZ, handler_);
  }

 private:
  rlimit limit_{};
  void (*handler_)(int) = std::signal(SIGXFSZ, SIG_IGN);
};

TEST_F(Output, AFullDiskReplacesNoneOfTheFiles) {
  // The shorter text fails only when the buffer is flushed.
  for (const std::size_t size : {100, 1'000'000}) {
    const auto writeBoth = [&] {
      const FullDisk full;
      OutputFiles files;
      files.open(old).stream() << "fits";
      files.open(directory / "large").stream() << std::string(size, 'x');
      files.commit();
    };
    EXPECT_THAT(writeBoth, failsWith("large: File too large"));
    EXPECT_EQ(directory.read("old"), "before");
    EXPECT_THAT(directory.names(), ElementsAre("old"));
  }
}

TEST_F(Npy, ReadsNumPysOtherSpellingsOfTypes) {
  for (const char* descr : {"float32", "f", "<f", "=f4", "single"}) {
    EXPECT_EQ(textOf(read(npyBytes(descr, "(1,)", bytesOf<float>({1.5}))).array), "1.5") << descr;
  }
  EXPECT_EQ(textOf(read(npyBytes(">h", "(1,)", "\1\2")).array), "258");
  for (const auto& [descr, type] : {std::pair("?", Type::Bool),
                                    {"bool", Type::Bool},
                                    {"b", Type::Int8},
                                    {"B", Type::UInt8},
                                    {"half", Type::Half},
                                    {"e", Type::Half},
                                    {"uint16", Type::UInt16},
                                    {"i", Type::Int32},
                                    {"q", Type::Int64},
                                    {"uint64", Type::UInt64},
                                    {"float64", Type::Float}}) {
    EXPECT_EQ(read(npyBytes(descr, "(0,)", "")).array.type(), type) << descr;
  }
  expectRefused(npyBytes("f float32", "(0,)", ""), "the element type");
}

TEST_F(Npy, KeepsFloat64InTheOrderOfTheElements) {
  const std::string file = npyBytes("<f8", "(2, 2)", bytesOf<double>({0.1, 0.3, 0.2, 0.4}), "True");
  EXPECT_THAT(read(file, {.keepsFloat64 = true}).array.originals, ElementsAre(0.1, 0.2, 0.3, 0.4));
}

}  // namespace
}  // namespace tilesim
