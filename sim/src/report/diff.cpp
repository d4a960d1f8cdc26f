#include "report/diff.hpp"

#include <algorithm>
#include <array>
#include <cerrno>
#include <deque>
#include <sstream>
#include <system_error>

#include <boost/iostreams/filter/gzip.hpp>
#include <boost/iostreams/filtering_stream.hpp>
#include <fmt/core.h>
#include <fmt/format.h>

#include "support/parse.hpp"
#include "support/text.hpp"
#include "tilesim/isa/byte_order_mark.hpp"

namespace tilesim {
namespace {

constexpr std::size_t kLinesOfContext = 3;
constexpr std::array kLogFields = {"cycle", "tile", "context", "PC", "instruction", "effects"};

std::array<std::string, kLogFields.size()> fieldsOf(const std::string& line) {
  std::array<std::string, kLogFields.size()> fields;
  std::istringstream text(line);
  text >> fields[0] >> fields[1] >> fields[2] >> fields[3];
  std::getline(text, fields[4], '|');
  std::getline(text, fields[5]);
  return fields;
}

std::string describeDivergence(const LineReader& a, const LineReader& b) {
  if (!a.peek() || !b.peek()) return fmt::format(", where {} ends", (a.peek() ? b : a).name());
  if (a.peek()->starts_with('#') || b.peek()->starts_with('#')) return "";
  const auto first = fieldsOf(*a.peek());
  const auto second = fieldsOf(*b.peek());
  Names differing;
  for (std::size_t i = 0; i < kLogFields.size(); ++i) {
    if (first[i] != second[i]) differing.emplace_back(kLogFields[i]);
  }
  if (differing.empty()) return "";
  return fmt::format(" (cycle {}, tile {}, context {}), in the {}", first[0], first[1], first[2],
                     listOf(differing, "and"));
}

constexpr std::string_view kLogHeading = "# tilesim instruction log, format ";
constexpr int kLogFormat = 1;

bool isLog(const LineReader& file) {
  const std::string_view start = trim(*file.peek());
  if (start.starts_with('{')) return false;
  if (!start.starts_with(kLogHeading)) {
    throw Error(file.name() + " is neither an instruction log nor a summary from --json");
  }
  const std::string_view format = start.substr(kLogHeading.size());
  if (format == std::to_string(kLogFormat)) return true;
  throw Error(fmt::format("{}: {}", file.name(), unknownFormat(format, kLogFormat).what()));
}

}  // namespace

LineReader::LineReader(const std::filesystem::path& path)
    : name_(path.string()), file_(path, std::ios::binary) {
  constexpr int kGzipMagic = 0x1F;
  auto text = std::make_unique<boost::iostreams::filtering_istream>();
  if (file_.peek() == kGzipMagic) text->push(boost::iostreams::gzip_decompressor());
  if (file_.fail()) {
    throw Error(fmt::format("cannot read {}: {}", name_, std::generic_category().message(errno)));
  }
  text->push(file_);
  text_ = std::move(text);
  advance();
  if (!line_) throw Error(name_ + " is empty");
  inContext(name_, [&] { refuseUtf16(*line_); });
  line_ = std::string(withoutByteOrderMark(*line_));
}

void LineReader::advance() try {
  std::string line;
  int c = 0;
  while ((c = text_->rdbuf()->sbumpc()) != EOF && c != '\n') {
    if (line.size() == kMaxLineBytes) {
      throw Error(fmt::format("{}: a line is past the limit of {} bytes", name_, kMaxLineBytes));
    }
    line += static_cast<char>(c);
  }
  ++number_;
  if (line.ends_with('\r')) line.pop_back();
  line_ = c == EOF && line.empty() ? std::nullopt : std::optional(std::move(line));
} catch (const std::ios::failure&) {
  throw Error(fmt::format("cannot read {}: unexpected end of file, or damaged data", name_));
}

Comparison compareLogs(LineReader& first, LineReader& second) {
  std::deque<std::string> context;
  for (; first.peek() == second.peek(); first.advance(), second.advance()) {
    if (!first.peek()) {
      return {false, fmt::format("The logs are the same, in all {} lines.\n", first.number() - 1)};
    }
    context.push_back(*first.peek());
    if (context.size() > kLinesOfContext) context.pop_front();
  }
  std::string text = fmt::format("The logs first differ at line {}{}:\n", first.number(),
                                 harmless(describeDivergence(first, second)));
  for (const std::string& line : context) text += fmt::format("  {}\n", harmless(line));
  if (first.peek()) text += fmt::format("A {}\n", harmless(*first.peek()));
  if (second.peek()) text += fmt::format("B {}\n", harmless(*second.peek()));
  return {true, text};
}

Comparison compareFiles(const std::filesystem::path& first, const std::filesystem::path& second) {
  LineReader a(first);
  LineReader b(second);
  const bool areLogs = isLog(a);
  if (isLog(b) != areLogs) {
    throw Error(fmt::format("{} is a log and {} is a summary, so they cannot be compared",
                            (areLogs ? a : b).name(), (areLogs ? b : a).name()));
  }
  return areLogs ? compareLogs(a, b) : compareSummaries(a, b);
}

}  // namespace tilesim
