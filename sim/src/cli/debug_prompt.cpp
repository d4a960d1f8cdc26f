#include "cli/debug_prompt.hpp"

#include <algorithm>
#include <cerrno>
#include <clocale>
#include <cstdio>

#include <fmt/format.h>
#include <histedit.h>
#include <unistd.h>

#include "cli/console.hpp"
#include "run/debug/commands.hpp"
#include "support/parse.hpp"
#include "tilesim/isa/byte_order_mark.hpp"

namespace tilesim::cli {
namespace {

/// libedit, with a history and with completion on Tab. It does not get to handle signals, since it
/// would pass each one on to the whole process group.
class LineEditor {
 public:
  explicit LineEditor(debug::Commands& commands) : commands_(commands) {
    constexpr int kLinesKept = 1000;
    HistEvent event{};
    history(history_.get(), &event, H_SETSIZE, kLinesKept);
    history(history_.get(), &event, H_SETUNIQUE, 1);
    EditLine* const editor = editor_.get();
    el_set(editor, EL_CLIENTDATA, this);
    el_set(editor, EL_EDITOR, "emacs");
    el_set(editor, EL_HIST, history, history_.get());
    el_set(editor, EL_PROMPT, +[](EditLine*) { return "(tilesim) "; });
    el_set(editor, EL_ADDFN, "complete", "Complete a name", onTab);
    el_set(editor, EL_BIND, "^I", "complete", nullptr);
    el_set(editor, EL_BIND, "^R", "em-inc-search-prev", nullptr);
    el_source(editor, nullptr);  // The user's own bindings, in ~/.editrc.
  }

  /// Nothing after Ctrl-D. Ctrl-C drops the line that is being typed.
  std::optional<std::string> read() {
    while (true) {
      el_resize(editor_.get());
      el_set(editor_.get(), EL_PREP_TERM, 1);  // Or a Ctrl-D just after the prompt could be lost.
      int count = 0;
      if (const char* text = el_gets(editor_.get(), &count)) {
        std::string line(trim(text));
        HistEvent event{};
        if (!line.empty()) history(history_.get(), &event, H_ENTER, line.c_str());
        return line;
      }
      const bool wasSignalled = count < 0 && errno == EINTR;
      forgetCtrlC();
      throwIfSet(&interruptFlag());
      print("\n");
      if (!wasSignalled) return std::nullopt;
    }
  }

 private:
  static unsigned char onTab(EditLine* editor, int /*key*/) {
    void* self = nullptr;
    el_get(editor, EL_CLIENTDATA, &self);
    try {
      return static_cast<LineEditor*>(self)->complete();
    } catch (const std::exception&) {  // It must not cross libedit.
      return CC_ERROR;
    }
  }

  /// Adds what all the choices start with, or else lists them.
  unsigned char complete() {
    constexpr std::size_t kMostListed = 200;
    const LineInfo* info = el_line(editor_.get());
    const std::string_view line(info->buffer, info->cursor);
    const Names names = commands_.complete(line);
    if (names.empty()) return CC_ERROR;
    const std::size_t typed = line.size() - debug::Commands::wordStart(line);
    std::string common(names.front().begin(),
                       std::ranges::mismatch(names.front(), names.back()).in1);
    if (names.size() == 1 && typed == line.size()) common += ' ';
    if (common.size() > typed) el_insertstr(editor_.get(), &common[typed]);
    if (common.size() > typed || names.size() == 1) return CC_REFRESH;
    const auto listed = std::span(names).first(std::min(names.size(), kMostListed));
    print(fmt::format("\n{}{}\n", fmt::join(listed, "  "),
                      listed.size() < names.size() ? "  ..." : ""));
    return CC_REDISPLAY;
  }

  debug::Commands& commands_;
  std::unique_ptr<::History, void (*)(::History*)> history_{history_init(), history_end};
  std::unique_ptr<EditLine, void (*)(EditLine*)> editor_{el_init("tilesim", stdin, stdout, stderr),
                                                         el_end};
};

/// Of a line that is too long, it keeps only enough to be refused.
std::optional<std::string> readScriptLine() {
  std::string line;
  int c = 0;
  while ((c = std::getchar()) != EOF && c != '\n') {
    if (line.size() <= debug::Commands::kLongestLine) line += static_cast<char>(c);
    throwIfSet(&interruptFlag());
  }
  throwIfSet(&interruptFlag());
  if (line.find('\r') < line.find_last_not_of('\r') && line.find_last_not_of('\r') != line.npos) {
    throw Error("standard input: its lines end in CR alone; save it with LF or CRLF");
  }
  return c == EOF && line.empty() ? std::nullopt : std::optional(line);
}

class CommandLoop {
 public:
  CommandLoop(debug::Debugger& debugger, const std::function<void()>& atEnd)
      : commands_(debugger), atEnd_(atEnd) {
    execute("frame");
  }

  ExitStatus atPrompt() {
    std::setlocale(LC_CTYPE, "");  // libedit drops what it cannot decode.
    LineEditor editor(commands_);
    for (std::optional<std::string> line; !commands_.hasQuit() && (line = editor.read());) {
      try {
        executeOrStop(line->empty() ? commands_.repetition() : *line);
      } catch (const Error& error) {
        forgetCtrlC();
        throwIfSet(&interruptFlag());
        printMessage(error.what());
      }
    }
    return static_cast<ExitStatus>(commands_.status().value_or(0));
  }

  ExitStatus followScript() {
    bool hasBadCommand = false;
    std::size_t number = 0;
    for (std::optional<std::string> line; !commands_.hasQuit() && (line = readScriptLine());) {
      if (++number == 1) inContext("standard input", [&] { refuseUtf16(*line); });
      try {
        execute(withoutByteOrderMark(*line));
      } catch (const Error& error) {
        throwIfSet(&interruptFlag());
        printMessage(fmt::format("line {}: {}", number, error.what()));
        hasBadCommand = true;
      }
    }
    if (hasBadCommand) return ExitStatus::BadInput;
    return static_cast<ExitStatus>(commands_.status().value_or(commands_.hasMetProblem() ? 1 : 0));
  }

 private:
  void execute(std::string_view line) {
    print(commands_.execute(std::string(line)));  // The line may be its own repetition.
    if (commands_.hasReachedEnd()) atEnd_();
  }

  void executeOrStop(std::string_view line) {
    try {
      execute(line);
    } catch (const Interrupted&) {
      if (!forgetCtrlC()) throw;
      print('\n' + commands_.reportInterrupt());
    }
  }

  debug::Commands commands_;
  const std::function<void()>& atEnd_;
};

}  // namespace

ExitStatus runCommandLoop(debug::Debugger& debugger, const std::function<void()>& atEnd) {
  CommandLoop loop(debugger, atEnd);
  return isatty(STDIN_FILENO) == 1 ? loop.atPrompt() : loop.followScript();
}

}  // namespace tilesim::cli
