#include "assembler/statements.hpp"

#include <algorithm>
#include <charconv>
#include <optional>

#include "assembler/limits.hpp"
#include "assembler/text.hpp"
#include "tilesim/isa/byte_order_mark.hpp"

namespace tilesim::assembly {
namespace {

/// The length, with its colon, of the label that starts `text`, or zero. Inside a macro its name
/// may still hold \name, \@ and \().
std::size_t labelLength(std::string_view text) {
  std::size_t length = text.starts_with('"') ? quotedLength(text) : 0;
  while (length < text.size()) {
    const std::string_view rest = text.substr(length);
    if (rest.starts_with("\\()")) {
      length += 3;
    } else if (isSymbolCharacter(rest[0]) || rest[0] == '\\' || rest[0] == '@') {
      ++length;
    } else {
      break;
    }
  }
  if (length == 0) return 0;
  while (length < text.size() && isSpace(text[length])) ++length;
  return text.substr(length).starts_with(':') ? length + 1 : 0;
}

std::size_t commandLength(std::string_view text) {
  std::size_t length = 0;
  while (length < text.size() && text[length] != ';' && text[length] != '{' &&
         text[length] != '}') {
    length += text[length] == '"' ? quotedLength(text.substr(length)) : 1;
  }
  return length;
}

/// Without a byte-order mark, and with a newline alone at the end of every line.
std::string normalise(std::string_view text) {
  if (text.starts_with("\xFF\xFE") || text.starts_with("\xFE\xFF")) {
    fail("the file is in UTF-16; save it as UTF-8");
  }
  text = withoutByteOrderMark(text);
  std::string result;
  result.reserve(text.size() + 1);
  while (!text.empty()) {
    const std::size_t length = std::min(text.find('\r'), text.size());
    result.append(text.substr(0, length)) += '\n';
    text.remove_prefix(length);
    if (!text.empty()) text.remove_prefix(text.starts_with("\r\n") ? 2 : 1);
  }
  return result;
}

/// Drops comments, reads character constants, joins continued lines and follows the preprocessor's
/// line markers.
class FileReader {
 public:
  FileReader(const std::string& name, Diagnostics& diagnostics, Budget& budget)
      : diagnostics_(diagnostics),
        budget_(budget),
        fileName_(name),
        file_(diagnostics.fileIndex(name)) {}

  std::vector<Statement> read(std::string_view text) && {
    try {
      const std::string normal = normalise(text);
      for (rest_ = normal; !rest_.empty();) readLine();
    } catch (const Problem& problem) {
      throw diagnostics_.error({location()}, problem.what());
    }
    return std::move(statements_);
  }

 private:
  /// A file is listed only once it has a statement: many markers name files that have none.
  SourceLocation location() {
    if (!file_) file_ = diagnostics_.fileIndex(fileName_);
    return {*file_, line_};
  }

  void readLine() {
    text_.clear();
    while (!rest_.empty() && rest_.front() != '\n') readPiece();
    splitLine(text_, start_, budget_, statements_);
    skip(1);
  }

  void readPiece() {
    if (rest_.starts_with('#') || rest_.starts_with("//")) {
      const std::string_view comment = take(rest_.find('\n'));
      if (text_.empty() && comment.starts_with('#')) followMarker(comment);
    } else if (rest_.starts_with("/*")) {
      const std::size_t end = rest_.find("*/", 2);
      if (end == std::string_view::npos) fail("this comment has no closing '*/'");
      skip(end + 2);
      append(" ");
    } else if (rest_.starts_with("\\\n")) {
      skip(2);
    } else if (rest_.starts_with('"')) {
      append(take(quotedLength(rest_)));
    } else if (rest_.starts_with('\'')) {
      readCharacter();
    } else {
      const auto isSpecial = [](char c) {
        return c == '\n' || c == '#' || c == '/' || c == '\\' || c == '"' || c == '\'';
      };
      append(take(std::find_if(rest_.begin() + 1, rest_.end(), isSpecial) - rest_.begin()));
    }
  }

  /// 'c' or 'c becomes its code here, so that no later stage takes it for a comma or a comment.
  void readCharacter() {
    const std::size_t length = rest_.starts_with("'\\") ? 3 : 2;
    if (rest_.substr(0, length).find('\n') != std::string_view::npos) return append(take(1));
    const char last = take(length).back();
    append(std::to_string(static_cast<unsigned char>(length == 3 ? escaped(last) : last)));
    if (rest_.starts_with('\'')) take(1);
    if (!rest_.empty() && isNameCharacter(rest_.front())) append(" ");
  }

  /// `# 12 "file.S"` says where the next line comes from. Any other text is a comment.
  void followMarker(std::string_view comment) {
    Cursor cursor(comment.substr(1));
    cursor.accept("line");
    const std::string_view digits = cursor.takeWhile(isDigit);
    const std::string_view name = cursor.take(quotedLength(cursor.rest()));
    const auto isFlag = [](char c) { return isDigit(c) || isSpace(c); };
    std::uint32_t line = 0;
    if (std::from_chars(digits.begin(), digits.end(), line).ec != std::errc{} || name.size() < 2 ||
        !name.starts_with('"') || !name.ends_with('"') ||
        !std::ranges::all_of(cursor.rest(), isFlag)) {
      return;
    }
    fileName_ = parseString(name);
    file_.reset();
    line_ = line - 1;
  }

  void append(std::string_view piece) {
    if (text_.empty()) {
      if (trim(piece).empty()) return;
      start_ = location();
    }
    text_ += piece;
  }

  std::string_view take(std::size_t length) {
    const std::string_view piece = rest_.substr(0, length);
    rest_.remove_prefix(piece.size());
    return piece;
  }

  void skip(std::size_t length) {
    line_ += static_cast<std::uint32_t>(std::ranges::count(take(length), '\n'));
  }

  Diagnostics& diagnostics_;
  Budget& budget_;
  std::string_view rest_;
  std::string fileName_;
  std::optional<std::uint32_t> file_;
  std::uint32_t line_ = 1;

  std::string text_;  // Of the line being read.
  SourceLocation start_;
  std::vector<Statement> statements_;
};

}  // namespace

void Budget::spendStatement() {
  if (++statements_ > kMaxStatements) {
    fail("the source expands to more than the limit of {} statements", kMaxStatements);
  }
}

void Budget::spendText(std::size_t bytes) {
  bytes_ += bytes;
  if (bytes_ > kMaxTextMebibytes << 20) {
    fail("the source expands to more than the limit of {} MiB of text", kMaxTextMebibytes);
  }
}

void Budget::spendInclude() {
  if (++includes_ > kMaxIncludes)
    fail("the source has more than the limit of {} includes", kMaxIncludes);
}

std::vector<Statement> readStatements(const Source& source, Diagnostics& diagnostics,
                                      Budget& budget) {
  const Origin top{{diagnostics.fileIndex(source.name), 1}};
  diagnostics.at(top, [&] { budget.spendText(source.text.size()); });
  return FileReader(source.name, diagnostics, budget).read(source.text);
}

void splitLine(std::string_view line, SourceLocation location, Budget& budget,
               std::vector<Statement>& statements) {
  using enum Statement::Kind;
  Cursor cursor(line);
  const auto add = [&](Statement::Kind kind, std::size_t length) {
    budget.spendStatement();
    statements.push_back({kind, std::string(trim(cursor.take(length))), location});
  };
  while (!cursor.atEnd()) {
    if (cursor.accept(";")) continue;
    const std::string_view rest = cursor.rest();
    if (rest.starts_with('{')) {
      add(OpenBundle, 1);
    } else if (rest.starts_with('}')) {
      add(CloseBundle, 1);
    } else if (const std::size_t length = labelLength(rest); length > 0) {
      add(Label, length);
    } else {
      add(Command, commandLength(rest));
    }
  }
}

}  // namespace tilesim::assembly
