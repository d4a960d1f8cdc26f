#include "cli/arguments.hpp"

#include <algorithm>
#include <sstream>

#include <boost/program_options/cmdline.hpp>
#include <boost/program_options/options_description.hpp>
#include <boost/program_options/parsers.hpp>
#include <fmt/core.h>

#include "support/parse.hpp"
#include "support/text.hpp"

namespace tilesim::cli {
namespace {

namespace po = boost::program_options;

constexpr unsigned kHelpColumns = 100;

std::string flagFor(const RequestOption& option) {
  return optionName(Dialect::CommandLine, option.name);
}

po::options_description describe(const Syntax& syntax) {
  po::options_description all(kHelpColumns);
  for (const OptionGroup& group : syntax.groups) {
    if (group.options.empty()) continue;
    po::options_description options(group.title, kHelpColumns);
    for (const RequestOption& flag : group.options) {
      const std::string name = flagFor(flag).starts_with("--") ? flag.name : ',' + flag.name;
      if (flag.placeholder.empty()) {
        options.add_options()(name.c_str(), flag.help.c_str());
      } else {
        options.add_options()(name.c_str(), po::value<std::string>()->value_name(flag.placeholder),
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
  Names known = namesOf(optionsIn(syntax.groups), flagFor);
  known.emplace_back("--help");
  const Error unknown = unknownName("option", word.substr(0, word.find('=')), std::move(known));
  return Error(fmt::format("{} (see 'tilesim {} --help')", unknown.what(), syntax.command));
}

bool namesFile(const RequestOption& option, std::string_view value) {
  return option.placeholder.starts_with("FILE") || value.ends_with(".npy") ||
         value.find('/') != std::string_view::npos;
}

}  // namespace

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

Arguments::Arguments(Words words, const Syntax& syntax) : options_(optionsIn(syntax.groups)) {
  for (const po::option& given : tokenise(words, syntax)) {
    if (given.position_key >= 0) {
      operands_.push_back(given.value.front());
      continue;
    }
    const std::string& key = given.string_key;
    const auto option =
        std::ranges::find(options_, key.starts_with('-') ? key : "--" + key, flagFor);
    if (option == options_.end()) throw unknownFlag(given.original_tokens.front(), syntax);
    const std::string value = given.value.empty() ? "" : given.value.front();
    // Otherwise `--out --json` would write a file called --json.
    if (value.starts_with("--")) throw Error(fmt::format("{} needs a value", flagFor(*option)));
    if (has(option->name) && !option->repeats && !option->placeholder.empty()) {
      throw Error(fmt::format("{} is given twice", flagFor(*option)));
    }
    values_[option->name].push_back(value);
  }
}

std::vector<std::string> Arguments::values(std::string_view option) const {
  const auto found = values_.find(option);
  return found == values_.end() ? std::vector<std::string>() : found->second;
}

void Arguments::fill(Request& request) const {
  for (const RequestOption& option : options_) {
    for (const std::string& value : option.set ? values(option.name) : Names()) {
      request.set(option, option.placeholder.empty() ? Setting(true) : Setting(value));
      if (namesFile(option, value) || !hasGroupedDigits(value)) continue;
      request.notes.push_back(
          fmt::format("{} {} is a list, since each comma starts a new item; write a large number "
                      "as 1000000 or 1e6",
                      flagFor(option), value));
    }
  }
}

}  // namespace tilesim::cli
