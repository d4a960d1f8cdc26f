#include "cli/arguments.hpp"

#include <algorithm>
#include <sstream>

#include <boost/program_options/cmdline.hpp>
#include <boost/program_options/options_description.hpp>
#include <boost/program_options/parsers.hpp>
#include <fmt/core.h>

#include "support/names.hpp"
#include "support/parse.hpp"

namespace tilesim {
namespace {

namespace po = boost::program_options;

constexpr unsigned kHelpColumns = 100;

po::options_description describe(const Syntax& syntax) {
  po::options_description all(kHelpColumns);
  for (const FlagGroup& group : syntax.groups) {
    if (group.flags.empty()) continue;
    po::options_description options(group.title, kHelpColumns);
    for (const Flag& flag : group.flags) {
      const std::string name =
          flag.name.starts_with("--") ? flag.name.substr(2) : ',' + flag.name.substr(1);
      if (flag.value.empty()) {
        options.add_options()(name.c_str(), flag.help.c_str());
      } else {
        options.add_options()(name.c_str(), po::value<std::string>()->value_name(flag.value),
                              flag.help.c_str());
      }
    }
    all.add(options);
  }
  return all;
}

std::vector<po::option> tokenise(Words words, const Syntax& syntax) {
  namespace style = po::command_line_style;
  try {
    // An abbreviation that works today would break when an option is added.
    return po::command_line_parser({words.begin(), words.end()})
        .options(describe(syntax))
        .style(style::default_style & ~style::allow_guessing)
        .allow_unregistered()
        .run()
        .options;
  } catch (const po::error& error) {
    throw Error(error.what());
  }
}

Error unknownFlag(std::string_view word, const Syntax& syntax) {
  Names known = namesOf(flagsOf(syntax.groups), &Flag::name);
  known.emplace_back("--help");
  const Error unknown = unknownName("option", word.substr(0, word.find('=')), std::move(known));
  return Error(fmt::format("{} (see 'tilesim {} --help')", unknown.what(), syntax.command));
}

}  // namespace

std::vector<Flag> flagsOf(const std::vector<FlagGroup>& groups) {
  std::vector<Flag> flags;
  for (const FlagGroup& group : groups) {
    flags.insert(flags.end(), group.flags.begin(), group.flags.end());
  }
  return flags;
}

std::string helpText(const Syntax& syntax) {
  std::ostringstream text;
  text << "Usage: tilesim " << syntax.command << (syntax.operands.empty() ? "" : " ")
       << syntax.operands << " [OPTIONS]\n\n"
       << syntax.description << '\n'
       << describe(syntax);
  return text.str();
}

bool asksForHelp(Words words) {
  return std::any_of(words.begin(), std::ranges::find(words, "--"),
                     [](const std::string& word) { return word == "--help" || word == "-h"; });
}

Arguments::Arguments(Words words, const Syntax& syntax, const Caller& caller) : caller_(&caller) {
  const std::vector<Flag> flags = flagsOf(syntax.groups);
  for (const po::option& option : tokenise(words, syntax)) {
    if (option.position_key >= 0) {
      operands_.push_back(option.value.front());
      continue;
    }
    const std::string& key = option.string_key;
    const auto flag =
        std::ranges::find(flags, key.starts_with('-') ? key : "--" + key, &Flag::name);
    if (flag == flags.end()) throw unknownFlag(option.original_tokens.front(), syntax);

    const std::string value = option.value.empty() ? "" : option.value.front();
    // Otherwise `--out --json` would write a file called --json.
    if (value.starts_with("--")) throw Error(fmt::format("{} needs a value", flag->name));
    if (has(flag->name) && !flag->repeats && !flag->value.empty()) {
      throw Error(fmt::format("{} is given twice", flag->name));
    }
    const bool namesFile = value.find('/') != std::string::npos || value.ends_with(".npy") ||
                           flag->value.starts_with("FILE");
    if (!namesFile && hasGroupedDigits(value)) {
      caller.onNote(
          fmt::format("{} {} is a list, since each comma starts a new item; write a large "
                      "number as 1000000 or 1e6",
                      flag->name, value));
    }
    values_[flag->name].push_back(value);
  }
}

std::vector<std::string> Arguments::values(std::string_view flag) const {
  const auto found = values_.find(flag);
  return found == values_.end() ? std::vector<std::string>() : found->second;
}

void Arguments::forEach(std::string_view flag,
                        const std::function<void(const std::string&)>& use) const {
  for (const std::string& value : values(flag)) inContext(flag, [&] { use(value); });
}

std::uint64_t Arguments::number(std::string_view flag, std::uint64_t otherwise, std::uint64_t min,
                                std::uint64_t max) const {
  std::uint64_t number = otherwise;
  forEach(flag, [&](const std::string& text) { number = parseUnsigned(text, min, max); });
  return number;
}

Arguments Arguments::lentBy(const Caller& caller) const {
  Arguments copy = *this;
  copy.caller_ = &caller;
  return copy;
}

void Arguments::amend(const Flag& flag, const std::string& value) {
  if (!flag.repeats) values_.erase(flag.name);
  if (!flag.value.empty() || inContext(flag.name, [&] { return parseBool(value); })) {
    values_[flag.name].push_back(value);
  }
}

InputFile Arguments::open(const std::string& path, FileKind kind) const {
  const auto inMemory = caller_->memoryFiles.find(path);
  if (inMemory != caller_->memoryFiles.end()) return {path, inMemory->second};
  inputPaths_->add(path, kind);
  return InputFile(path);
}

NpyContents Arguments::readArray(const std::string& path, const NpyOptions& options) const {
  NpyContents contents = readNpy(open(path, FileKind::Array), options);
  for (const std::string& note : contents.notes) caller_->onNote(fmt::format("{}: {}", path, note));
  return contents;
}

}  // namespace tilesim
