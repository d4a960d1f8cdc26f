#pragma once

#include "run/debug/debugger.hpp"

namespace tilesim::debug {

/// The debugger's language, which is gdb's: a line goes in, and text comes out.
class Commands {
 public:
  static constexpr std::size_t kLongestLine = 4096;

  explicit Commands(Debugger& debugger) : debugger_(debugger) {}

  /// A bad command throws an `Error`, and changes nothing. The text is `harmless`.
  std::string execute(std::string_view line);
  /// Says where a command that threw `Interrupted` has got to. Clear the flag first.
  std::string reportInterrupt();
  /// What an empty line at a prompt stands for, if anything.
  const std::string& repetition() const { return repetition_; }
  /// The words that the last one of the line could become. That one starts at `wordStart(line)`.
  Names complete(std::string_view line);
  static std::size_t wordStart(std::string_view line);

  /// Set by `quit`, with the exit status if it gave one.
  bool hasQuit() const { return hasQuit_; }
  std::optional<int> status() const { return status_; }
  /// Whether any stop was for a fault, a finding or a mismatch.
  bool hasMetProblem() const { return hasMetProblem_; }
  /// Whether the last command ran into the end of the job, or into a fault that ends it.
  bool hasReachedEnd() const { return hasReachedEnd_; }

 private:
  struct Call {
    std::string_view format;  // After a slash.
    std::string_view text;
  };
  struct Command;
  static std::span<const Command> all();
  static const Command& find(std::string_view name);

  std::string run(const Call& call);
  std::string start(const Call& call);
  template <Debugger::Motion Motion>
  std::string move(const Call& call);
  template <bool IsTemporary>
  std::string addBreakpoint(const Call& call);
  template <Breakpoint::Trigger Trigger>
  std::string addWatchpoint(const Call& call);
  std::string remove(const Call& call);
  std::string print(const Call& call);
  std::string examine(const Call& call);
  std::string set(const Call& call);
  std::string list(const Call& call);
  std::string info(const Call& call);
  std::string chooseTile(const Call& call);
  std::string chooseWorker(const Call& call);
  std::string frame(const Call& call);
  std::string backtrace(const Call& call);
  std::string help(const Call& call);
  std::string quit(const Call& call);

  std::string report(const Stop& stop);
  /// The chosen context's, or else that of its last stop.
  Address pc();
  Expression parse(std::string_view text);
  Value evaluate(std::string_view text);
  std::vector<Address> findPlaces(std::string_view text);
  SourceLocation findLine(std::string_view text);

  Debugger& debugger_;
  std::string repetition_;
  Address lastPc_ = kMemoryBase;
  std::optional<SourceLocation> nextToList_;
  std::optional<Value> nextToExamine_;
  bool examinesCode_ = false;
  bool hasQuit_ = false;
  std::optional<int> status_;
  bool hasMetProblem_ = false;
  bool hasReachedEnd_ = false;
};

}  // namespace tilesim::debug
