#include "assembler/macro.hpp"

#include <algorithm>

#include "assembler/limits.hpp"
#include "assembler/text.hpp"

namespace tilesim::assembly {
namespace {

constexpr bool isOperator(char c) {
  return std::string_view("+-*/%~!&|^<>=").find(c) != std::string_view::npos;
}

std::size_t argumentLength(std::string_view text) {
  std::size_t length = 0;
  for (std::size_t depth = 0; length < text.size();) {
    const std::string_view rest = text.substr(length);
    const char c = rest.front();
    if (depth == 0 && c == ',') break;
    if (depth == 0 && isSpace(c)) {
      const std::string_view next = trim(rest);
      if (!isOperator(text[length - 1]) && !isOperator(next.front())) break;
      length = text.size() - next.size();
      continue;
    }
    if (c == '(') ++depth;
    if (c == ')' && depth > 0) --depth;
    length += c == '"' ? quotedLength(rest) : 1;
  }
  return length;
}

/// Takes the argument and the comma after it.
std::string_view takeArgument(Cursor& cursor) {
  const std::string_view text = trim(cursor.take(argumentLength(cursor.rest())));
  cursor.accept(",");
  if (!text.starts_with('"') || quotedLength(text) != text.size()) return text;
  if (text.size() < 2 || !text.ends_with('"'))
    fail("the string {} has no closing quote", quote(text));
  return text.substr(1, text.size() - 2);
}

Parameter takeParameter(Cursor& cursor) {
  if (!cursor.startsWith(isWordCharacter))
    fail("expected a parameter, not {}", quote(cursor.rest()));
  Parameter parameter{std::string(cursor.takeWhile(isWordCharacter))};
  if (cursor.accept(":")) {
    const std::string qualifier = lowerCase(cursor.takeWhile(isWordCharacter));
    parameter.isRequired = qualifier == "req";
    parameter.takesRest = qualifier == "vararg";
    if (!parameter.isRequired && !parameter.takesRest) {
      fail("a parameter can be :req or :vararg, not {}", quote(qualifier));
    }
  }
  if (cursor.accept("=")) {
    parameter.defaultValue = takeArgument(cursor);
  } else {
    cursor.accept(",");
  }
  return parameter;
}

/// Takes the `name=` of an argument that has one, and gives the index of that parameter.
std::optional<std::size_t> takeKeyword(Cursor& cursor, const Macro& macro) {
  Cursor ahead = cursor;
  const std::string_view name = ahead.takeWhile(isWordCharacter);
  if (name.empty() || ahead.accept("==") || !ahead.accept("=")) return std::nullopt;
  const auto found = std::ranges::find(macro.parameters, name, &Parameter::name);
  if (found == macro.parameters.end())
    fail("the macro {} has no parameter {}", quote(macro.name), quote(name));
  cursor = ahead;
  return found - macro.parameters.begin();
}

std::string usageOf(const Macro& macro) {
  std::string usage = macro.name;
  for (const Parameter& parameter : macro.parameters) {
    usage += (&parameter == macro.parameters.data() ? " " : ", ") + parameter.name;
  }
  return quote(usage);
}

/// Appends what the text after a backslash stands for, and gives the length of that reference.
std::size_t appendReference(std::string_view text, std::span<const Binding> bindings,
                            std::size_t number, std::string& result) {
  if (text.starts_with("()")) return 2;
  if (text.starts_with('@')) {
    result += std::to_string(number);
    return 1;
  }
  // GCC's preprocessor leaves a space before a name that it has replaced.
  const std::size_t start = text.starts_with(' ') ? 1 : 0;
  const std::string_view name(text.begin() + start,
                              std::find_if_not(text.begin() + start, text.end(), isWordCharacter));
  std::size_t length = start + name.size();
  if (const auto bound = std::ranges::find(bindings, name, &Binding::name);
      bound != bindings.end()) {
    result += bound->value;
    return length;
  }
  // An inner macro or loop may bind this name, and will then need the \() after it.
  if (text.substr(length).starts_with("\\()")) length += 3;
  (result += '\\') += text.substr(0, length);
  return length;
}

std::string substitute(std::string_view text, std::span<const Binding> bindings, std::size_t number,
                       Budget& budget) {
  budget.spendText(text.size());
  std::string result;
  for (std::size_t at = text.find('\\'); at != std::string_view::npos; at = text.find('\\')) {
    result += text.substr(0, at);
    text.remove_prefix(at + 1);
    const std::size_t before = result.size();
    text.remove_prefix(appendReference(text, bindings, number, result));
    budget.spendText(result.size() - before);
  }
  result += text;
  return result;
}

}  // namespace

Macro parseMacro(std::string_view header, std::span<const Statement> body) {
  Cursor cursor(header);
  Macro macro{
      std::string(parseName(cursor.takeWhile(isNameCharacter))), {}, {body.begin(), body.end()}};
  cursor.accept(",");
  std::vector<Parameter>& parameters = macro.parameters;
  while (!cursor.atEnd()) {
    if (parameters.size() == kMaxParameters)
      fail("a macro has a limit of {} parameters", kMaxParameters);
    if (!parameters.empty() && parameters.back().takesRest)
      fail("only the last parameter can be :vararg");
    Parameter parameter = takeParameter(cursor);
    if (std::ranges::count(parameters, parameter.name, &Parameter::name) > 0) {
      fail("two parameters are called {}", quote(parameter.name));
    }
    parameters.push_back(std::move(parameter));
  }
  return macro;
}

std::vector<std::string_view> splitArguments(std::string_view text) {
  std::vector<std::string_view> arguments;
  for (Cursor cursor(text); !cursor.atEnd();) arguments.push_back(takeArgument(cursor));
  return arguments;
}

std::vector<std::string_view> splitCharacters(std::string_view text) {
  std::vector<std::string_view> characters;
  bool isQuoted = false;
  for (const char& c : text) {
    if (c == '"') {
      isQuoted = !isQuoted;
    } else if (isQuoted || !isSpace(c)) {
      characters.emplace_back(&c, 1);
    }
  }
  return characters;
}

std::vector<Binding> bindArguments(const Macro& macro, std::string_view text) {
  std::vector<Binding> bindings;
  bindings.reserve(macro.parameters.size());
  for (const Parameter& parameter : macro.parameters)
    bindings.push_back({parameter.name, parameter.defaultValue});

  Cursor cursor(text);
  for (std::size_t i = 0; !cursor.atEnd(); ++i) {
    i = takeKeyword(cursor, macro).value_or(i);
    if (i == bindings.size()) fail("too many arguments for the macro {}", usageOf(macro));
    if (cursor.accept(",")) continue;
    bindings[i].value =
        macro.parameters[i].takesRest ? cursor.take(cursor.rest().size()) : takeArgument(cursor);
  }
  for (std::size_t i = 0; i < bindings.size(); ++i) {
    if (macro.parameters[i].isRequired && bindings[i].value.empty()) {
      fail("the macro {} needs a value for {}", usageOf(macro), quote(bindings[i].name));
    }
  }
  return bindings;
}

std::vector<Statement> substitute(std::span<const Statement> body,
                                  std::span<const Binding> bindings, std::size_t number,
                                  Budget& budget) {
  budget.spendStatement();  // Even an empty body takes time.
  std::vector<Statement> statements;
  statements.reserve(body.size());
  for (const Statement& statement : body) {
    // An argument can hold several statements, or none.
    splitLine(substitute(statement.text, bindings, number, budget), statement.location, budget,
              statements);
  }
  return statements;
}

}  // namespace tilesim::assembly
