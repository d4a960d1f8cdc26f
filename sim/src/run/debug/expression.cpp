#include "run/debug/expression.hpp"

#include <algorithm>
#include <cctype>

#include <fmt/core.h>

#include "support/parse.hpp"

namespace tilesim::debug {
namespace {

constexpr unsigned kDeepestNesting = 64;

using Integer = std::int64_t;

struct Operator {
  std::string_view token;
  unsigned precedence;  // The highest binds tightest.
  Integer (*onIntegers)(Integer, Integer);
  Quantity (*onReals)(double, double) = nullptr;
};

template <typename Function>
constexpr Operator wrapping(std::string_view token, unsigned precedence) {
  return {token, precedence,
          [](Integer x, Integer y) {
            return static_cast<Integer>(
                Function()(static_cast<std::uint64_t>(x), static_cast<std::uint64_t>(y)));
          },
          [](double x, double y) { return Quantity(Function()(x, y)); }};
}

template <typename Function>
constexpr Operator test(std::string_view token, unsigned precedence) {
  return {token, precedence, [](Integer x, Integer y) { return Integer{Function()(x, y)}; },
          [](double x, double y) { return Quantity(Integer{Function()(x, y)}); }};
}

Integer divisor(Integer x, Integer y) {
  if (y == 0 || (y == -1 && x == INT64_MIN))
    throw Error(fmt::format("cannot divide {} by {}", x, y));
  return y;
}

Integer shift(Integer places) {
  if (places < 0 || places > 63) throw Error(fmt::format("cannot shift by {}", places));
  return places;
}

constexpr unsigned kEquality = 6;

/// A token comes before those that it starts with.
constexpr auto kOperators = std::to_array<Operator>({
    test<std::logical_or<>>("||", 1),
    test<std::logical_and<>>("&&", 2),
    {"|", 3, [](Integer x, Integer y) { return x | y; }},
    {"^", 4, [](Integer x, Integer y) { return x ^ y; }},
    {"&", 5, [](Integer x, Integer y) { return x & y; }},
    test<std::equal_to<>>("==", kEquality),
    test<std::not_equal_to<>>("!=", kEquality),
    {"<<", 8, [](Integer x, Integer y) { return x << shift(y); }},
    {">>", 8, [](Integer x, Integer y) { return x >> shift(y); }},
    test<std::less_equal<>>("<=", 7),
    test<std::greater_equal<>>(">=", 7),
    test<std::less<>>("<", 7),
    test<std::greater<>>(">", 7),
    wrapping<std::plus<>>("+", 9),
    wrapping<std::minus<>>("-", 9),
    wrapping<std::multiplies<>>("*", 10),
    {"/", 10, [](Integer x, Integer y) { return x / divisor(x, y); },
     [](double x, double y) { return Quantity(x / y); }},
    {"%", 10, [](Integer x, Integer y) { return x % divisor(x, y); }},
});

bool isUntyped(const Value& value) {
  return value.type.bytes == 4 &&
         (value.type.kind == LaneType::Kind::Word || value.type.kind == LaneType::Kind::Bits);
}

double realOf(const Value& value, const Frame& frame) {
  const LaneType type = value.type == LaneType() ? LaneType::of(Type::Float) : value.type;
  return std::visit([](auto each) { return static_cast<double>(each); },
                    decode(type, value.bits(frame)));
}

/// What `print` showed of a lane must equal it when it is typed back: a real is rounded to the
/// lane's type, and a word is the same whether it is taken as signed or not.
Value evaluate(const Operator& operation, const Value& x, const Value& y, const Frame& frame) {
  const bool isEquality = operation.precedence == kEquality;
  if (!x.type.isFloat() && !y.type.isFloat()) {
    const Integer mask = isEquality && (isUntyped(x) || isUntyped(y)) ? Integer{UINT32_MAX} : -1;
    return Value::of(operation.onIntegers(integerOf(x, frame) & mask, integerOf(y, frame) & mask));
  }
  if (operation.onReals == nullptr)
    throw Error(fmt::format("'{}' needs integers", operation.token));
  const auto beside = [&](const Value& value, const Value& other) {
    const bool rounds = isEquality && value.type.bytes == 8 && value.type.isFloat() &&
                        (other.type.isFloat() || other.type == LaneType());
    if (!rounds || other.type.bytes == 1) return realOf(value, frame);
    return realOf(value.as({LaneType::Kind::Real, other.type.bytes}, frame), frame);
  };
  return Value::of(operation.onReals(beside(x, y), beside(y, x)));
}

std::size_t indexFrom(const Expression& expression, const Frame& frame) {
  const Integer index = integerOf(expression(frame), frame);
  if (index < 0) throw Error(fmt::format("{} cannot be an index or a count", index));
  return index;
}

Expression constant(const Value& value) {
  return [value](const Frame&) { return value; };
}

Value listOfRegisters(Value::Registers registers, LaneType type) {
  const std::size_t count = registers.size() * 4 / type.bytes;
  return {registers, type, count, count > 1};
}

class Parser {
 public:
  Parser(std::string_view text, const Symbols& symbols, Address pc)
      : rest_(text), symbols_(symbols), pc_(pc), aliases_(symbols.aliasesAt(pc)) {}

  Expression parse() {
    Expression expression = binary(0);
    if (!trim(rest_).empty()) throw Error(fmt::format("unexpected '{}'", trim(rest_)));
    return expression;
  }

 private:
  bool comesNext(std::string_view token) { return (rest_ = trim(rest_)).starts_with(token); }
  std::string_view take(std::size_t size) {
    return std::exchange(rest_, rest_.substr(size)).substr(0, size);
  }
  bool accept(std::string_view token) { return comesNext(token) && !take(token.size()).empty(); }
  void expect(std::string_view token) {
    if (!accept(token)) throw Error(fmt::format("a '{}' is missing", token));
  }
  std::string_view takeWord() {
    return take(std::ranges::find_if_not(rest_, isWordCharacter) - rest_.begin());
  }

  /// Takes the operators that bind tighter than `precedence`.
  Expression binary(unsigned precedence) {
    for (Expression left = repeated();;) {
      const auto* next = std::ranges::find_if(
          kOperators, [&](const Operator& each) { return comesNext(each.token); });
      if (next == kOperators.end() || next->precedence <= precedence) return left;
      accept(next->token);
      left = [next, left = std::move(left), right = binary(next->precedence)](const Frame& frame) {
        const Value x = left(frame);
        const bool isOr = next->token == "||";
        if ((isOr || next->token == "&&") && isTrue(x, frame) == isOr)
          return Value::of(Integer{isOr});
        return evaluate(*next, x, right(frame), frame);
      };
    }
  }

  /// gdb's `*address@count`.
  Expression repeated() {
    Expression first = unary();
    if (!accept("@")) return first;
    return [first = std::move(first), count = unary()](const Frame& frame) {
      const Value value = first(frame);
      if (!value.isInMemory()) throw Error("'@' must follow something in memory");
      return Value{addressOf(value, frame), value.type, kAddressLimit}.lanes(
          0, indexFrom(count, frame));
    };
  }

  Expression unary() {
    if (++depth_ > kDeepestNesting) {
      throw Error(fmt::format("the expression is deeper than the limit of {}", kDeepestNesting));
    }
    rest_ = trim(rest_);
    Expression result = rest_.find_first_of("-~!*&") == 0 ? prefixed(take(1)[0]) : selected(atom());
    --depth_;
    return result;
  }

  Expression prefixed(char sign) {
    return [sign, operand = unary()](const Frame& frame) {
      const Value x = operand(frame);
      if (sign == '!') return Value::of(Integer{!isTrue(x, frame)});
      if (sign == '~') return Value::of(~integerOf(x, frame));
      if (sign == '*') return Value{addressOf(Value::of(integerOf(x, frame)), frame)};
      if (sign == '-') {
        return x.type.isFloat() ? Value::of(-realOf(x, frame))
                                : Value::of(static_cast<Integer>(
                                      0 - static_cast<std::uint64_t>(integerOf(x, frame))));
      }
      if (!x.isInMemory()) throw Error("only what is in memory has an address");
      const auto [tile, address] = addressOf(x, frame);
      if (tile != frame.tile) throw Error(fmt::format("that is on tile {}", indexOf(tile)));
      return Value{std::uint64_t{address}, {LaneType::Kind::Word}};
    };
  }

  /// Follows it with any indices, slices and types of lanes.
  Expression selected(Expression whole) {
    while (true) {
      if (accept("[")) {
        whole = indexed(std::move(whole));
      } else if (accept(".")) {
        const std::string_view name = takeWord();
        const std::optional<LaneType> type = LaneType::named(name);
        if (!type) throw Error(fmt::format("unknown type of lane '{}'; see 'help print'", name));
        whole = [whole = std::move(whole), type](const Frame& frame) {
          return whole(frame).as(*type, frame);
        };
      } else {
        return whole;
      }
    }
  }

  Expression indexed(Expression whole) {
    std::vector indices{comesNext(":") ? constant(Value::of(0)) : binary(0)};
    if (accept(":")) {
      const Expression end = comesNext("]") ? nullptr : binary(0);
      expect("]");
      return [whole = std::move(whole), first = indices[0], end](const Frame& frame) {
        const Value value = whole(frame);
        return value.lanes(indexFrom(first, frame), end ? indexFrom(end, frame) : value.count);
      };
    }
    while (accept(",")) indices.push_back(binary(0));
    expect("]");
    return [whole = std::move(whole), indices](const Frame& frame) {
      const Value value = whole(frame);
      if (indices.size() == 1) return value.lane(indexFrom(indices[0], frame));
      const auto* buffer = std::get_if<const NamedBuffer*>(&value.storage);
      if (buffer == nullptr || (*buffer)->shape.size() != indices.size() ||
          countElements((*buffer)->shape) != value.count) {
        throw Error(fmt::format("that is not a buffer of {} dimensions", indices.size()));
      }
      std::size_t flat = 0;
      for (std::size_t i = 0; i < indices.size(); ++i) {
        const std::size_t index = indexFrom(indices[i], frame);
        if (index >= (*buffer)->shape[i]) {
          throw Error(fmt::format("index {} is outside the shape {}", index,
                                  describeShape((*buffer)->shape)));
        }
        flat = flat * (*buffer)->shape[i] + index;
      }
      return value.lane(flat);
    };
  }

  Expression atom() {
    if (accept("(")) {
      Expression inside = binary(0);
      expect(")");
      return inside;
    }
    if (accept("'")) {
      const std::string_view name = take(std::min(rest_.find('\''), rest_.size()));
      expect("'");
      return named(name);
    }
    if (rest_.empty()) throw Error("a value is missing");
    if (rest_.find_first_of("0123456789.") == 0) return constant(Value::of(number()));
    const bool isRegister = accept("$");
    const std::string_view name = takeWord();
    if (name.empty()) throw Error(fmt::format("expected a name or a number at '{}'", rest_));
    if (!isRegister) return named(name);
    if (Expression found = afterDollar(name)) return found;
    throw unknownName("register", fmt::format("${}", name), registerNames(symbols_, pc_));
  }

  Quantity number() {
    const std::string lower = lowerCase(rest_);
    if (lower.starts_with("0x")) return static_cast<Integer>(parseUnsigned(takeWord()));
    // The dot of 15.f16 is not the number's.
    std::size_t size = 0;
    const auto isDigit = [&](std::size_t at) { return lower[at] >= '0' && lower[at] <= '9'; };
    while (isWordCharacter(lower[size]) ||
           (lower[size] == '.' &&
            (size == 0 || !isWordCharacter(lower[size + 1]) || isDigit(size + 1))) ||
           ((lower[size] == '-' || lower[size] == '+') && lower[size - 1] == 'e')) {
      ++size;
    }
    const bool isReal = lower.find_first_of(".e") < size;
    return isReal ? Quantity(parseReal(take(size)))
                  : static_cast<Integer>(parseUnsigned(take(size)));
  }

  Expression named(std::string_view name) {
    if (const NamedBuffer* buffer = symbols_.findBuffer(name)) {
      return constant({buffer, LaneType::of(buffer->type), countElements(buffer->shape),
                       !buffer->shape.empty()});
    }
    if (const std::vector<Address> found = symbols_.findLabel(name); !found.empty()) {
      const auto distance = [&](Address label) { return std::abs(Integer{label} - pc_); };
      return constant(
          {std::uint64_t{std::ranges::min(found, {}, distance)}, {LaneType::Kind::Word}});
    }
    if (name == "inf" || name == "nan") return constant(Value::of(parseReal(name)));
    if (Expression found = afterDollar(name)) return found;
    Names known = symbols_.labelNames();
    for (const NamedBuffer& buffer : symbols_.buffers()) known.push_back(buffer.name);
    throw unknownName("buffer or label", name, known);
  }

  /// Null if there is no such name.
  Expression afterDollar(std::string_view name) {
    const std::string lower = lowerCase(name);
    const auto alias = aliases_.find(name);
    if (auto operand = alias != aliases_.end() ? alias->second : parseRegisters(name)) {
      std::string first = reg::nameOf(static_cast<Register>(operand->value));
      // In a slice, such as x[$m1:8], the colon is not the register's.
      for (const unsigned count : {2U, 4U}) {
        const std::string last = fmt::format(":{}", operand->value % 16 + count - 1);
        if (operand->registers != 1 || operand->value % count != 0 || !rest_.starts_with(last) ||
            (rest_.size() > last.size() && isWordCharacter(rest_[last.size()]))) {
          continue;
        }
        take(last.size());
        operand->registers = static_cast<std::uint8_t>(count);
      }
      const bool isMain = operand->value < reg::a(0);
      return registers(first, operand->registers,
                       isMain ? LaneType{LaneType::Kind::Word} : LaneType());
    }
    if (lower == "aacc")
      return registers("$AACC[0]", reg::kAccumulators, LaneType::of(Type::Float));
    if (lower == "prng") return registers("$PRNG_0_0", 4, {LaneType::Kind::Bits, 8});
    if (lower == "cwei") return constant(listOfRegisters(symbols_.weights(), {}));
    for (unsigned word = 0; lower.starts_with("cwei_") && word < kWeightRegisters / 2; ++word) {
      if (lower != fmt::format("cwei_{}_{}", word / 4, word % 4)) continue;
      return constant(listOfRegisters(symbols_.weights().subspan(std::size_t{2} * word, 2), {}));
    }
    if (lower == "tile")
      return [](const Frame& frame) { return Value::of(Integer{indexOf(frame.tile)}); };
    if (lower == "worker") {
      return [](const Frame& frame) {
        return Value::of(frame.context == ContextId::Supervisor ? -1
                                                                : Integer{indexOf(frame.context)});
      };
    }
    if (lower == "cycle")
      return [](const Frame& frame) { return Value::of(static_cast<Integer>(frame.cycle)); };
    const bool isCount = lower == "repeat_count" || lower == "pc" || lower.ends_with("_base");
    return registers(name, 1, isCount ? LaneType{LaneType::Kind::Word} : LaneType());
  }

  /// Which kind of context will read them is not yet known.
  Expression registers(std::string_view first, std::size_t count, LaneType type) const {
    const NamedRegister* ofWorker = findRegister(symbols_.registers(ContextKind::Worker), first);
    const NamedRegister* ofSupervisor =
        findRegister(symbols_.registers(ContextKind::Supervisor), first);
    if (ofWorker == nullptr && ofSupervisor == nullptr) return nullptr;
    return [=](const Frame& frame) {
      const bool isSupervisor = frame.context == ContextId::Supervisor;
      if (const NamedRegister* own = isSupervisor ? ofSupervisor : ofWorker) {
        return listOfRegisters({own, count}, type);
      }
      throw Error(fmt::format("only {} has {}", isSupervisor ? "a worker" : "the supervisor",
                              (isSupervisor ? ofWorker : ofSupervisor)->name));
    };
  }

  std::string_view rest_;
  const Symbols& symbols_;
  Address pc_;
  Aliases aliases_;
  unsigned depth_ = 0;
};

}  // namespace

Expression parseExpression(std::string_view text, const Symbols& symbols, Address pc) {
  return Parser(text, symbols, pc).parse();
}

Names registerNames(const Symbols& symbols, Address pc) {
  Names names = {"$AACC", "$CWEI", "$PRNG", "$cycle", "$tile", "$worker", "$lr", "$sp", "$fp"};
  for (const auto& [name, registers] : symbols.aliasesAt(pc)) names.push_back('$' + name);
  for (const ContextKind context : {ContextKind::Worker, ContextKind::Supervisor}) {
    for (const NamedRegister& each : symbols.registers(context)) {
      if (!each.name.ends_with(']')) names.push_back(each.name);
    }
  }
  std::ranges::sort(names);
  names.erase(std::unique(names.begin(), names.end()), names.end());
  return names;
}

bool isTrue(const Value& value, const Frame& frame) {
  return std::visit([](auto each) { return each != 0; }, value.quantity(frame));
}

std::int64_t integerOf(const Value& value, const Frame& frame) {
  const Quantity quantity = value.quantity(frame);
  if (const auto* integer = std::get_if<Integer>(&quantity)) return *integer;
  throw Error(fmt::format("{} is real, and an integer is needed", std::get<double>(quantity)));
}

TileAddress addressOf(const Value& value, const Frame& frame) {
  if (value.isInMemory()) return value.lane(0).locate(frame.tile).front().start;
  const Integer address = integerOf(value, frame);
  return {frame.tile, static_cast<Address>(encode({}, address))};
}

}  // namespace tilesim::debug
