#include "report/line_reader.hpp"

#include <cerrno>
#include <system_error>

#include <fmt/core.h>

#include "support/parse.hpp"

namespace tilesim {

LineReader::LineReader(const std::filesystem::path& path)
    : name_(path.string()), file_(gzopen(path.c_str(), "rbe"), gzclose) {
  if (!file_) {
    throw Error(fmt::format("cannot read {}: {}", name_, std::generic_category().message(errno)));
  }
  advance();
  if (!line_) throw Error(name_ + " is empty");
  inContext(name_, [&] { refuseUtf16(*line_); });
  if (line_->starts_with("\xEF\xBB\xBF")) line_->erase(0, 3);
}

void LineReader::advance() {
  std::string line;
  int c = 0;
  while ((c = gzgetc(file_.get())) >= 0 && c != '\n') {
    if (line.size() == kMaxLineBytes) {
      throw Error(fmt::format("{}: a line is past the limit of {} bytes", name_, kMaxLineBytes));
    }
    line += static_cast<char>(c);
  }
  int status = Z_OK;
  const char* const problem = gzerror(file_.get(), &status);  // It starts with the path.
  if (status != Z_OK) throw Error(fmt::format("cannot read {}", problem));

  ++number_;
  if (line.ends_with('\r')) line.pop_back();
  line_ = c < 0 && line.empty() ? std::nullopt : std::optional(std::move(line));
}

}  // namespace tilesim
