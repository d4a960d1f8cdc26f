#include <algorithm>
#include <array>
#include <new>
#include <system_error>

#include <fmt/core.h>
#include <sys/resource.h>

#include "cli/commands.hpp"
#include "cli/console.hpp"
#include "report/summary.hpp"
#include "support/text.hpp"
#include "tilesim/isa/assembler.hpp"
#include "tilesim/model/tile_fault.hpp"

namespace tilesim::cli {
namespace {

struct Command {
  std::string_view name;
  std::string_view operands;
  std::string_view summary;
  ExitStatus (*execute)(Words, const Caller&);
};

constexpr auto kCommands = std::to_array<Command>({
    {"run", "OPERATION|MODEL.onnx", "simulate it, and print its cycles by step", runCommand},
    {"exec", "FILE.S...", "run your own codelet", execCommand},
    {"debug", "FILE.S...|OPERATION", "stop it, look into it, and go back", debugCommand},
    {"verify", "[CODELET...]", "check codelets against the golden model", verifyCommand},
    {"sweep", "OPERATION|MODEL|exec", "simulate a grid of settings, with a row of CSV for each",
     sweepCommand},
    {"asm", "FILE.S...", "assemble and list: addresses, bundles, slots per loop", asmCommand},
    {"diff", "A B", "compare two instruction logs, or two summaries", diffCommand},
    {"vectors", "UNIT", "print test vectors of the generator, rmask or rounding", vectorsCommand},
    {"info", "[TOPIC]", "list the ops, formats, instructions, codelets or target", infoCommand},
});

std::string overview() {
  Table table("ll");
  for (const Command& command : kCommands) {
    table.add({fmt::format("  tilesim {} {}", command.name, command.operands),
               std::string(command.summary)});
  }
  table.add({"  tilesim COMMAND --help", "show a command's options"});
  table.add({"  tilesim --version", "show the version"});
  return fmt::format(
      "tilesim is a cycle-level simulator of an IPU-style chip.\n\nUsage:\n{}\nFor example:\n"
      "  tilesim run dropout --in x.npy --keep 0.8 --seed 42 --out y.npy --verify --trace run.json"
      "\n\nExit status: 0 done; 1 a mismatch, difference, finding or fault; 2 bad usage or "
      "input.\n",
      table.text());
}

ExitStatus dispatch(Words words, const Caller& caller) {
  if (words.empty()) {
    throw Error(fmt::format("expected a command: {} (see 'tilesim --help')",
                            listOf(namesOf(kCommands, &Command::name))));
  }
  const std::string& first = words.front();
  if (asksForHelp(words.first(1)) || first == "help") return done(overview());
  if (first == "--version") return done("tilesim " TILESIM_VERSION "\n");
  if (first.starts_with('-')) throw unknownName("option", first, {"--help", "--version"});
  return findNamed("command", first, kCommands, &Command::name).execute(words.subspan(1), caller);
}

std::string addressSpaceAdvice() {
  rlimit cap{};
  if (getrlimit(RLIMIT_AS, &cap) != 0 || cap.rlim_cur == RLIM_INFINITY) return "";
  return fmt::format("; ulimit -v caps its address space at {} MiB", cap.rlim_cur >> 20);
}

/// For the exception that is being handled.
Failure currentFailure() {
  try {
    throw;
  } catch (const CodeletFault& fault) {
    return {ExitStatus::Failed,
            harmless(fault.what()) + '\n' + harmlessLines(asTable(fault.remains()))};
  } catch (const TileFault& fault) {
    return {ExitStatus::Failed, harmless(fault.what())};
  } catch (const AssemblyError& error) {
    return {ExitStatus::BadInput, harmlessLines(error.what())};
  } catch (const std::bad_alloc&) {
    return {ExitStatus::BadInput,
            "the host has too little memory for this job" + addressSpaceAdvice()};
  } catch (const std::system_error& error) {
    // A thread needs address space for its stack.
    const bool lacksRoom = error.code() == std::errc::resource_unavailable_try_again;
    return {ExitStatus::BadInput, harmless(error.what()) + (lacksRoom ? addressSpaceAdvice() : "")};
  } catch (const std::exception& error) {
    return {ExitStatus::BadInput, harmless(error.what())};
  }
}

ExitStatus runOnRanks(Words words, Ranks& ranks) {
  std::vector<std::string> notes;
  const Caller caller{ranks, notes};
  if (ranks.rank() != 0) silence();
  ExitStatus status = ExitStatus::Done;
  std::optional<Failure> failure;
  try {
    status = dispatch(words, caller);
    failure = ranks.conclude(std::nullopt);
  } catch (const RankFailed& other) {
    failure = other.failure;
  } catch (const std::exception&) {
    failure = ranks.conclude(currentFailure());
  }
  if (failure) status = failure->status;
  if (status != ExitStatus::BadInput || interruptFlag()) std::ranges::for_each(notes, printNote);
  if (failure) printLines(failure->lines);
  return status;
}

ExitStatus reportingErrors(Words words) {
  try {
    const bool runsJobs = !words.empty() && !asksForHelp(words) &&
                          (words[0] == "run" || words[0] == "exec" || words[0] == "sweep");
    return runOnRanks(words, *joinRanks(runsJobs));
  } catch (const std::exception&) {
    printLines(currentFailure().lines);
    return ExitStatus::BadInput;
  }
}

}  // namespace

ExitStatus done(std::string_view text) {
  print(text);
  return ExitStatus::Done;
}

}  // namespace tilesim::cli

int main(int argc, char** argv) {
  const auto status =
      tilesim::cli::reportingErrors(std::vector<std::string>(argv + 1, argv + argc));
  tilesim::cli::passOnInterrupt();
  return static_cast<int>(status);
}
