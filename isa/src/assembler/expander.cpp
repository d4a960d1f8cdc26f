#include "assembler/expander.hpp"

#include <algorithm>
#include <array>
#include <utility>

#include "assembler/conditionals.hpp"
#include "assembler/directives.hpp"
#include "assembler/emitter.hpp"
#include "assembler/expression_parser.hpp"
#include "assembler/limits.hpp"
#include "assembler/macro.hpp"
#include "assembler/pseudo_instructions.hpp"
#include "assembler/text.hpp"

namespace tilesim::assembly {
namespace {

using Statements = std::span<const Statement>;

std::string usualSpelling(std::string keyword) {
  if (keyword == ".rep") return ".rept";
  if (keyword == ".irep") return ".irp";
  if (keyword == ".irepc") return ".irpc";
  if (keyword == ".endmacro") return ".endm";
  return keyword;
}

struct Command {
  std::string_view name;
  std::string keyword;  // The name in lower case.
  std::string_view operands;

  explicit Command(const Statement& statement) {
    if (statement.kind != Statement::Kind::Command) return;
    Cursor cursor(statement.text);
    name = cursor.takeWhile(isNameCharacter);
    keyword = usualSpelling(lowerCase(name));
    operands = cursor.rest();
  }

  /// The directive that ends the body of this one, if it has a body.
  std::string_view terminator() const {
    if (keyword == ".macro") return ".endm";
    return keyword == ".rept" || keyword == ".irp" || keyword == ".irpc" ? ".endr" : "";
  }
};

/// A file, or one expansion of a macro or loop, that is being read.
struct Block {
  Statements rest;
  const Expansion* expansion = nullptr;
  unsigned depth = 0;
  Conditionals conditionals;
  bool hasExited = false;

  /// Takes the body of `opening`, and the directive that ends it.
  Statements takeBody(const Command& opening) {
    const std::string_view terminator = opening.terminator();
    std::size_t unclosed = 1;
    for (std::size_t i = 0; i < rest.size(); ++i) {
      const Command command(rest[i]);
      if (command.terminator() == terminator) ++unclosed;
      if (command.keyword != terminator || --unclosed > 0) continue;
      return std::exchange(rest, rest.subspan(i + 1)).first(i);
    }
    fail("'{}' has no '{}'", opening.keyword, terminator);
  }
};

class Expander {
 public:
  Expander(const AssemblyOptions& options, Diagnostics& diagnostics, Object& object)
      : options_(options),
        diagnostics_(diagnostics),
        scope_{object.symbols, budget_},
        emitter_(object, scope_) {}

  void read(const Source& source) {
    scope_.origin = {{diagnostics_.fileIndex(source.name), 1}};
    emitter_.selectSection(".text", SectionKind::Code);
    ownFinder_ = source.include;
    predefine(options_.symbols);
    predefine(source.symbols);
    const std::vector<Statement> statements = readStatements(source, diagnostics_, budget_);
    run({statements});
    if (const std::optional<Origin> bundle = emitter_.unclosedBundle()) {
      throw diagnostics_.error(*bundle, "this bundle has no '}'");
    }
    diagnostics_.at(scope_.origin, [&] { emitter_.finish(); });
  }

 private:
  struct ControlDirective {
    std::string_view name;
    void (Expander::*handler)(const Command&, Block&);
  };

  static std::span<const ControlDirective> controlDirectives() {
    static constexpr auto kControlDirectives = std::to_array<ControlDirective>({
        {".macro", &Expander::defineMacro},
        {".purgem", &Expander::purgeMacro},
        {".exitm", &Expander::leave},
        {".rept", &Expander::repeat},
        {".irp", &Expander::iterate},
        {".irpc", &Expander::iterate},
        {".include", &Expander::include},
        {".incbin", &Expander::includeBytes},
        {".end", &Expander::end},
    });
    return kControlDirectives;
  }

  void predefine(const SymbolTable& symbols) {
    for (const auto& [name, number] : symbols)
      scope_.symbols.assign(name, {Value{number}}, scope_.origin);
  }

  /// False if `.exitm` or `.end` cut the block short.
  bool run(Block block) {
    while (!block.rest.empty() && !block.hasExited && !hasEnded_) {
      const Statement& statement = block.rest.front();
      block.rest = block.rest.subspan(1);
      const Origin origin{statement.location, block.expansion};
      scope_.origin = origin;
      diagnostics_.at(origin, [&] { execute(statement, block); });
    }
    if (block.hasExited || hasEnded_) return false;
    if (const std::optional<Origin> conditional = block.conditionals.unclosed()) {
      throw diagnostics_.error(*conditional, "this conditional has no '.endif'");
    }
    return true;
  }

  void execute(const Statement& statement, Block& block) {
    const Command command(statement);
    if (block.conditionals.handle(command.keyword, command.operands, scope_)) return;
    if (block.conditionals.isSkipping()) return;
    switch (statement.kind) {
      using enum Statement::Kind;
      case Label:
        return emitter_.label(
            trim(std::string_view(statement.text).substr(0, statement.text.size() - 1)));
      case OpenBundle: return emitter_.openBundle();
      case CloseBundle: return emitter_.closeBundle();
      case Command: return execute(command, block);
    }
  }

  void execute(const Command& command, Block& block) {
    if (command.name.empty())
      fail("expected an instruction, a directive or a label, not {}", quote(command.operands));
    if (Cursor value(command.operands); value.accept("==")) {
      defineFormula(command.name, value.rest(), scope_);
    } else if (value.accept("=")) {
      assign(command.name, value.rest(), emitter_, scope_);
    } else if (const auto macro = macros_.find(command.name); macro != macros_.end()) {
      call(macro->second, command.operands, block);
    } else if (const Directive* directive = findDirective(command.keyword)) {
      directive->run(command.operands, emitter_, scope_);
    } else if (isMnemonic(command.keyword)) {
      emitter_.instructions(parseInstruction(command.keyword, command.operands, scope_));
    } else {
      const auto control =
          std::ranges::find(controlDirectives(), command.keyword, &ControlDirective::name);
      if (control == controlDirectives().end()) failUnknown(command);
      (this->*control->handler)(command, block);
    }
  }

  [[noreturn]] void failUnknown(const Command& command) const {
    if (command.keyword == ".endm") fail("'.endm' has no '.macro' before it");
    if (command.keyword == ".endr") fail("'.endr' has no '.rept' or '.irp' before it");
    if (command.keyword == "send" || command.keyword == "sans" || command.keyword == "delay") {
      fail("'{}' is an exchange instruction, which is not modelled", command.keyword);
    }
    Suggestion suggestion(command.name);
    for (const auto& macro : macros_) suggestion.consider(macro.first);
    if (!command.name.starts_with('.')) {
      considerMnemonics(suggestion);
      fail("unknown instruction {}{}", quote(command.name), suggestion.text());
    }
    for (const ControlDirective& directive : controlDirectives())
      suggestion.consider(directive.name);
    considerDirectives(suggestion);
    fail("unknown directive {}{}", quote(command.name), suggestion.text());
  }

  /// A block inside `outer`, as yet without statements.
  Block nested(const Block& outer, std::string what) {
    if (outer.depth == kMaxNesting)
      fail("macros, loops and includes nest deeper than the limit of {}", kMaxNesting);
    return {{}, diagnostics_.record(std::move(what), scope_.origin), outer.depth + 1};
  }

  bool runExpanded(Block block, Statements body, std::span<const Binding> bindings) {
    const std::vector<Statement> statements = substitute(body, bindings, expansions_++, budget_);
    block.rest = statements;
    return run(std::move(block));
  }

  /// The macro is not touched once its statements run, so they are free to purge it.
  void call(const Macro& macro, std::string_view arguments, const Block& block) {
    runExpanded(nested(block, "macro " + quote(macro.name)), macro.body,
                bindArguments(macro, arguments));
  }

  void defineMacro(const Command& command, Block& block) {
    Macro macro = parseMacro(command.operands, block.takeBody(command));
    const std::string name = macro.name;
    if (!macros_.emplace(name, std::move(macro)).second)
      fail("the macro {} is already defined", quote(name));
  }

  void purgeMacro(const Command& command, Block&) {
    if (macros_.erase(std::string(command.operands)) == 0)
      fail("there is no macro {}", quote(command.operands));
  }

  void leave(const Command& command, Block& block) {
    Cursor(command.operands).expectEnd();
    if (block.depth == 0) fail("'.exitm' is outside any macro or loop");
    block.hasExited = true;
  }

  void end(const Command&, Block&) { hasEnded_ = true; }

  void repeat(const Command& command, Block& block) {
    const std::int64_t count = parseConstant(command.operands, scope_);
    if (count < 0) fail("'.rept' cannot repeat {} times", count);
    const Statements body = block.takeBody(command);
    const Block loop = nested(block, ".rept");
    for (std::int64_t i = 0; i < count; ++i) {
      if (!runExpanded(loop, body, {})) break;
    }
  }

  void iterate(const Command& command, Block& block) {
    Cursor cursor(command.operands);
    const std::string_view name = parseName(cursor.takeWhile(isWordCharacter));
    cursor.accept(",");
    std::vector<std::string_view> values =
        command.keyword == ".irp" ? splitArguments(cursor.rest()) : splitCharacters(cursor.rest());
    if (values.empty()) values.emplace_back();
    const Statements body = block.takeBody(command);
    const Block loop = nested(block, command.keyword);
    for (const std::string_view value : values) {
      if (!runExpanded(loop, body, std::array{Binding{name, value}})) break;
    }
  }

  Source findFile(const std::string& name) {
    budget_.spendInclude();
    const std::string& includer = diagnostics_.files().at(scope_.origin.location.file);
    std::optional<Source> source = ownFinder_ ? ownFinder_(name, includer) : std::nullopt;
    if (!source && options_.include) source = options_.include(name, includer);
    if (!source) fail("cannot find {} to include", quote(name));
    return std::move(*source);
  }

  void include(const Command& command, Block& block) {
    const std::string name = parseString(command.operands);
    Block file = nested(block, "the included " + quote(name));
    const Source source = findFile(name);
    predefine(source.symbols);
    const std::vector<Statement> statements = readStatements(source, diagnostics_, budget_);
    file.rest = statements;
    run(std::move(file));
  }

  void includeBytes(const Command& command, Block&) {
    const auto [name, skip, count] = splitOperands<3>(command.operands, R"("file", skip, bytes)");
    const std::string contents = findFile(parseString(name)).text;
    budget_.spendText(contents.size());
    const std::int64_t first = parseConstant(skip, scope_, 0);
    const std::int64_t rest = std::ssize(contents) - std::max<std::int64_t>(first, 0);
    const std::int64_t bytes = parseConstant(count, scope_, 0);  // Zero takes the rest.
    if (first < 0 || bytes < 0 || bytes > rest) {
      fail("{} has {}, and this asks for others", quote(parseString(name)),
           countOf(contents.size(), "byte"));
    }
    emitter_.bytes(std::string_view(contents).substr(first, bytes == 0 ? rest : bytes));
  }

  const AssemblyOptions& options_;
  IncludeFinder ownFinder_;
  Diagnostics& diagnostics_;
  Budget budget_;
  Scope scope_;
  Emitter emitter_;
  std::map<std::string, Macro, std::less<>> macros_;
  std::size_t expansions_ = 0;
  bool hasEnded_ = false;
};

}  // namespace

void expand(const Source& source, const AssemblyOptions& options, Diagnostics& diagnostics,
            Object& object) {
  Expander(options, diagnostics, object).read(source);
}

}  // namespace tilesim::assembly
