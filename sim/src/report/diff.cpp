#include "report/diff.hpp"

#include <algorithm>
#include <array>
#include <cerrno>
#include <deque>
#include <map>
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

using LogFields = std::array<std::string, kLogFields.size()>;

LogFields fieldsOf(const std::string& line) {
  LogFields fields;
  std::istringstream text(line);
  text >> fields[0] >> fields[1] >> fields[2] >> fields[3];
  std::size_t field = 4;
  for (std::string word; text >> word;) {
    if (word == "|") {
      field = 5;
    } else {
      fields[field] += lowerCase(word) + ' ';
    }
  }
  fields[3] = lowerCase(fields[3]);
  return fields;
}

Names differingFields(const LogFields& a, const LogFields& b, std::size_t first) {
  Names differing;
  for (std::size_t i = first; i < kLogFields.size(); ++i) {
    if (a[i] != b[i]) differing.emplace_back(kLogFields[i]);
  }
  return differing;
}

std::string describeDivergence(const LineReader& a, const LineReader& b) {
  if (!a.peek() || !b.peek()) return fmt::format(", where {} ends", (a.peek() ? b : a).name());
  if (a.peek()->starts_with('#') || b.peek()->starts_with('#')) return "";
  const LogFields first = fieldsOf(*a.peek());
  const Names differing = differingFields(first, fieldsOf(*b.peek()), 0);
  if (differing.empty()) return "";
  return fmt::format(" (cycle {}, tile {}, context {}), in the {}", first[0], first[1], first[2],
                     listOf(differing, "and"));
}

/// The last few lines that two logs agree on, and the first on which they do not.
class Excerpt {
 public:
  void add(std::string line) {
    lines_.push_back(std::move(line));
    if (lines_.size() > kLinesOfContext) lines_.pop_front();
  }

  Comparison end(std::string_view heading, const std::optional<std::string>& a,
                 const std::optional<std::string>& b) const {
    std::string text = harmless(heading) + ":\n";
    for (const std::string& line : lines_) text += fmt::format("  {}\n", harmless(line));
    if (a) text += fmt::format("A {}\n", harmless(*a));
    if (b) text += fmt::format("B {}\n", harmless(*b));
    return {true, text};
  }

 private:
  std::deque<std::string> lines_;
};

/// Matches each context's bundles in order. It keeps only the lines by which one log leads.
class ContextMatcher {
 public:
  /// The side is 0 for A and 1 for B.
  std::optional<Comparison> add(unsigned side, const LineReader& log) {
    const std::string& line = *log.peek();
    if (trim(line).empty() || line.starts_with('#')) return std::nullopt;
    const LogFields fields = fieldsOf(line);
    if (fields[4].empty()) {
      throw Error(fmt::format("{}:{}: expected a cycle, tile, context, PC and instruction",
                              log.name(), log.number()));
    }
    const auto entry =
        contexts_.try_emplace(fmt::format("tile {}, context {}", fields[1], fields[2])).first;
    Context& context = entry->second;
    if (context.unmatched.empty() || context.leader == side) {
      context.leader = side;
      context.unmatched.push_back(line);
      return std::nullopt;
    }
    const std::string& other = context.unmatched.front();
    const Names differing = differingFields(fields, fieldsOf(other), 3);
    if (!differing.empty()) {
      return context.excerpt.end(
          fmt::format("{}, in the {}", placeOf(*entry), listOf(differing, "and")),
          side == 0 ? line : other, side == 0 ? other : line);
    }
    context.excerpt.add(side == 0 ? line : other);
    context.unmatched.pop_front();
    ++context.matched;
    return std::nullopt;
  }

  /// Once both logs have ended.
  Comparison conclude() const {
    std::size_t bundles = 0;
    for (const auto& entry : contexts_) {
      const auto& [leader, unmatched, matched, excerpt] = entry.second;
      bundles += matched;
      if (unmatched.empty()) continue;
      std::array<std::optional<std::string>, 2> lines;
      lines[leader] = unmatched.front();
      return excerpt.end(fmt::format("{}, which only {} has", placeOf(entry), "AB"[leader]),
                         lines[0], lines[1]);
    }
    return {false, fmt::format("The logs are the same but for their cycles, in all {} bundles.\n",
                               bundles)};
  }

 private:
  struct Context {
    unsigned leader = 0;
    std::deque<std::string> unmatched;  // The leader's.
    std::size_t matched = 0;
    Excerpt excerpt;
  };

  static std::string placeOf(const std::pair<const std::string, Context>& entry) {
    return fmt::format("The logs differ at bundle {} of {}", entry.second.matched + 1, entry.first);
  }

  std::map<std::string, Context> contexts_;
};

Comparison compareContexts(LineReader& first, LineReader& second) {
  ContextMatcher matcher;
  for (unsigned side = 0; first.peek() || second.peek(); side ^= 1) {
    LineReader& log = side == 0 ? first : second;
    if (!log.peek()) continue;
    if (std::optional<Comparison> difference = matcher.add(side, log)) return *difference;
    log.advance();
  }
  return matcher.conclude();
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
  Excerpt excerpt;
  for (; first.peek() == second.peek(); first.advance(), second.advance()) {
    if (!first.peek()) {
      return {false, fmt::format("The logs are the same, in all {} lines.\n", first.number() - 1)};
    }
    excerpt.add(*first.peek());
  }
  return excerpt.end(fmt::format("The logs first differ at line {}{}", first.number(),
                                 describeDivergence(first, second)),
                     first.peek(), second.peek());
}

Comparison compareFiles(const std::filesystem::path& first, const std::filesystem::path& second,
                        bool ignoreCycles) {
  LineReader a(first);
  LineReader b(second);
  const bool areLogs = isLog(a);
  if (isLog(b) != areLogs) {
    throw Error(fmt::format("{} is a log and {} is a summary, so they cannot be compared",
                            (areLogs ? a : b).name(), (areLogs ? b : a).name()));
  }
  if (areLogs) return ignoreCycles ? compareContexts(a, b) : compareLogs(a, b);
  if (ignoreCycles) throw Error("--ignore-cycles is for instruction logs, and these are summaries");
  return compareSummaries(a, b);
}

}  // namespace tilesim
