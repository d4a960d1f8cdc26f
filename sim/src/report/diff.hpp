#pragma once

#include <filesystem>
#include <fstream>
#include <memory>
#include <optional>
#include <string>

namespace tilesim {

/// The lines of a text file, which may be compressed, without their ends or a byte-order mark.
class LineReader {
 public:
  static constexpr std::size_t kMaxLineBytes = std::size_t{16} << 20;

  explicit LineReader(const std::filesystem::path& path);

  const std::string& name() const { return name_; }
  /// The next line, or none at the end.
  const std::optional<std::string>& peek() const { return line_; }
  /// Its number, from 1.
  std::size_t number() const { return number_; }
  void advance();

 private:
  std::string name_;
  std::ifstream file_;
  std::unique_ptr<std::istream> text_;
  std::optional<std::string> line_;
  std::size_t number_ = 0;
};

struct Comparison {
  bool differs = false;
  std::string text;
};

/// Two instruction logs, or two JSON summaries. Their contents say which. Logs that
/// `ignoreCycles` are compared context by context.
Comparison compareFiles(const std::filesystem::path& first, const std::filesystem::path& second,
                        bool ignoreCycles = false);

/// Finds the first line that differs.
Comparison compareLogs(LineReader& first, LineReader& second);

/// Lists the change in each step, and the settings and results that differ.
Comparison compareSummaries(LineReader& first, LineReader& second);

}  // namespace tilesim
