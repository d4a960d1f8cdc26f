#include <fmt/core.h>

#include "isa/semantics/cases.hpp"
#include "isa/semantics/harness.hpp"

namespace tilesim::test {
namespace {

/// Lists of operands and results. Each entry is tried in every lane of every width, and each raises
/// exactly `flags`.
struct Row {
  const char* operation;
  const char* x;
  const char* y;  // Empty when there is one operand.
  const char* result;
  const char* flags = "0";
  const char* control = "0";
};

struct Width {
  const char* prefix;
  char notation;
  unsigned lanes;
  bool pairs;
};

constexpr Width kF32{"f32", 'f', 1, false};
constexpr Width kF32v2{"f32v2", 'f', 2, true};
constexpr Width kF16v2{"f16v2", 'h', 2, false};
constexpr Width kF16v4{"f16v4", 'h', 4, true};

/// A register's worth of entries, starting at `first` and going round the list.
std::string lanesOf(const Width& width, const char* list, std::size_t first, unsigned stride = 1) {
  const std::vector<std::string> entries = splitAt(',', list);
  std::string text{width.notation, ':'};
  for (std::size_t i = 0; i < width.lanes; ++i) {
    text += entries[(first + i * stride) % entries.size()] + ',';
  }
  return text;
}

std::string operand(const Width& width, unsigned n) {
  return width.pairs ? fmt::format("$a{}:{}", n, n + 1) : fmt::format("$a{}", n);
}

/// `xOperand` reads what `xState` sets.
Case caseOf(const Row& row, const Width& width, std::size_t first, unsigned stride,
            const std::string& xOperand, const std::string& xState) {
  Case made{fmt::format("{}{} {}, {}", width.prefix, row.operation, operand(width, 0), xOperand),
            fmt::format("ctl={} a2={}", row.control, xState),
            fmt::format("sts={} a0={}", row.flags, lanesOf(width, row.result, first, stride))};
  if (*row.y != '\0') {
    made.code += ", " + operand(width, 4);
    made.given += " a4=" + lanesOf(width, row.y, first, stride);
  }
  return made;
}

void addBroadcasts(Cases& cases, const Row& row, const Width& width, std::size_t entry) {
  const std::string name = row.operation;
  if (width.lanes == 1) return;
  if (name != "add" && name != "sub" && name != "mul" && !name.starts_with("cmp")) return;
  const std::string x = splitAt(',', row.x)[entry];
  if (width.notation == 'f') {
    cases.push_back(caseOf(row, width, entry, 0, "$a2:B", "f:" + x));
  } else {
    cases.push_back(caseOf(row, width, entry, 0, "$a2:BL", "h:" + x + ",snan"));
    cases.push_back(caseOf(row, width, entry, 0, "$a2:BU", "h:snan," + x));
  }
}

void expand(Cases& cases, const std::vector<Width>& widths, const std::vector<Row>& rows) {
  for (const Row& row : rows) {
    for (const Width& width : widths) {
      for (std::size_t entry = 0; entry < splitAt(',', row.x).size(); ++entry) {
        cases.push_back(
            caseOf(row, width, entry, 1, operand(width, 2), lanesOf(width, row.x, entry)));
        addBroadcasts(cases, row, width, entry);
      }
    }
  }
}

}  // namespace

// clang-format off
Cases arithmeticCases() {
  Cases cases;
  expand(cases, {kF32, kF32v2, kF16v2, kF16v4}, {
      {"add",    "1,-3,-0,-0,qnan", "4,3,-0,0,1",     "5,0,-0,0,nan"},
      {"sub",    "1,3,-0,1",        "4,3,0,qnan",     "-3,0,-0,nan"},
      {"mul",    "3,-2,-0.5,qnan",  "4,0,-0.5,0",     "12,-0,0.25,nan"},
      {"absadd", "-1,2,-0,qnan",    "-4,-7,-0,1",     "5,9,0,nan"},
      {"add",    "snan,qnan,inf",   "1,snan,-inf",    "nan", "INV"},
      {"sub",    "snan,inf",        "1,inf",          "nan", "INV"},
      {"mul",    "1,0,-inf",        "snan,inf,0",     "nan", "INV"},
      {"absadd", "snan",            "1",              "nan", "INV"},
  });
  expand(cases, {kF32, kF32v2}, {
      {"add",    "1,1,inf",                 "0x1p-24,0x3p-24,1",     "1,0x1.000004p0,inf"},
      {"absadd", "inf",                     "-inf",                  "inf"},
      // Subnormals are zeros going in, and are flushed coming out, but only after rounding.
      {"add",    "0x1p-127,-0x1p-127",      "0x1p-126,-0x1p-149",    "0x1p-126,-0"},
      {"sub",    "0x1p-126",                "0x1.8p-126",            "-0"},
      {"mul",    "-0x1p-127,0x1p-126",      "0x1p100,0x1.fffffep-1", "-0,0x1p-126"},
      {"mul",    "0x1p-127",                "inf",                   "nan", "INV"},
      {"add",    "0x1.fffffep127",          "0x1p103",               "inf", "OFLO"},
      {"sub",    "-3e38",                   "3e38",                  "-inf", "OFLO"},
      {"mul",    "1e30",                    "-1e30",                 "-inf", "OFLO", "NANOO"},
      {"absadd", "-3e38",                   "3e38",                  "inf", "OFLO"},
      {"add",    "1",                       "0x1.8p-24",             "0x1.000002p0", "0", "ESR"},
  });
  expand(cases, {kF16v2, kF16v4}, {
      {"add",    "2048,2050,65504,0x1p-24", "1,1,15.9921875,0x1p-24", "2048,2052,65504,0x1p-23"},
      {"mul",    "0x1p-24,-0x3p-24",        "0.5",                    "0,-0x1p-23"},
      {"add",    "65504,-65504",            "16,-65504",              "65504,-65504", "OFLO"},
      {"absadd", "-65504",                  "65504",                  "65504", "OFLO"},
      {"mul",    "256,-256",                "256",                    "nan", "OFLO|INV", "NANOO"},
      // An infinity acts as a signalling NaN.
      {"add",    "inf,1,qnan",              "1,-inf,inf",             "nan", "INV"},
      {"sub",    "inf",                     "1",                      "nan", "INV", "NANOO"},
      {"mul",    "2",                       "-inf",                   "nan", "INV"},
      {"absadd", "-inf",                    "inf",                    "nan", "INV"},
  });
  return cases;
}

Cases comparisonCases() {
  Cases cases;
  const std::vector<Width> all{kF32, kF32v2, kF16v2, kF16v4};
  const char* x = "-2,3,-0,inf,inf";  // Below, above, equal, above and equal.
  const char* y = "-1,2,0,60000,inf";
  const char* nanX = "qnan,1,snan";
  const char* nanY = "1,qnan,snan";
  expand(cases, all, {
      {"cmpeq", x, y, "0,0,ones,0,ones"},       {"cmpeq", nanX, nanY, "0", "INV"},
      {"cmpne", x, y, "ones,ones,0,ones,0"},    {"cmpne", nanX, nanY, "ones", "INV"},
      {"cmplt", x, y, "ones,0,0,0,0"},          {"cmplt", nanX, nanY, "0", "INV"},
      {"cmple", x, y, "ones,0,ones,0,ones"},    {"cmple", nanX, nanY, "0", "INV"},
      {"cmpgt", x, y, "0,ones,0,ones,0"},       {"cmpgt", nanX, nanY, "0", "INV"},
      {"cmpge", x, y, "0,ones,ones,ones,ones"}, {"cmpge", nanX, nanY, "0", "INV"},
  });
  x = "-3,5,-0,0,-inf,qnan,-7,qnan";
  y = "2,4,0,-0,1,-6,qnan,qnan";
  nanX = "snan,1";
  nanY = "1,snan";
  expand(cases, all, {
      {"min",    x, y, "-3,4,-0,-0,-inf,-6,-7,nan"}, {"min",    nanX, nanY, "nan", "INV"},
      {"max",    x, y, "2,5,0,0,1,-6,-7,nan"},       {"max",    nanX, nanY, "nan", "INV"},
      {"absmax", x, y, "3,5,0,0,inf,6,7,nan"},       {"absmax", nanX, nanY, "nan", "INV"},
  });
  expand(cases, {kF32, kF32v2}, {
      {"cmpeq",  "0x1p-127",  "-0x1p-149", "ones"},
      {"min",    "-0x1p-127", "1",         "-0"},
      {"max",    "0x1p-127",  "-0",        "0"},
      {"absmax", "-0x1p-127", "0x1p-149",  "0"},
  });
  expand(cases, {kF16v2, kF16v4}, {
      {"cmpgt", "0x1p-24", "0", "ones"},
      {"max",   "0x1p-24", "0", "0x1p-24"},
  });
  return cases;
}

Cases functionCases() {
  Cases cases;
  expand(cases, {kF32, kF16v2}, {
      {"exp",  "1,-0,-200,qnan",     "", "2.718281828459,1,0,nan"},
      {"exp2", "0.5,-3,-200,qnan",   "", "1.414213562373,0.125,0,nan"},
      {"ln",   "2,1,qnan",           "", "0.693147180560,0,nan"},
      {"log2", "10,0.25,qnan",       "", "3.321928094887,-2,nan"},
      {"tanh", "1,-0,-60000,qnan",   "", "0.761594155956,-0,-1,nan"},
      {"sigm", "1,0,-105,18,-60000", "", "0.731058578630,0.5,0,1,0"},
      {"ln",   "-1,-inf,snan",       "", "nan", "INV"},
      {"log2", "-1,snan",            "", "nan", "INV"},
      {"exp",  "snan",               "", "nan", "INV"},
      {"tanh", "snan",               "", "nan", "INV"},
      {"sigm", "snan",               "", "nan", "INV"},
  });
  expand(cases, {kF32}, {
      {"div",  "1,inf,-1,qnan,-1e-30",   "3,0,inf,0,1e10",    "0.333333333333,inf,-0,nan,-0"},
      {"div",  "1,1,-1",                 "0,-0x1p-127,0",     "inf,-inf,-inf", "DIV0"},
      {"div",  "0,inf,0x1p-127,1",       "0,-inf,0,snan",     "nan", "INV"},
      {"div",  "1e30",                   "-1e-30",            "-inf", "OFLO"},
      {"oox",  "3,-inf,0x1p127",         "", "0.333333333333,-0,0"},
      {"oox",  "-0,0x1p-127",            "", "-inf,inf", "DIV0"},
      {"sqrt", "2,-0,-0x1p-127,inf",     "", "1.414213562373,-0,-0,inf"},
      {"sqrt", "-1,-inf,snan",           "", "nan", "INV"},
      {"oorx", "2,inf,qnan",             "", "0.707106781187,0,nan"},
      {"oorx", "0,-0",                   "", "inf,-inf", "DIV0"},
      {"oorx", "-1,-inf",                "", "nan", "INV"},
      {"exp",  "inf,-inf,-88,0x1p-24",   "", "inf,0,0,0x1.000002p0"},
      {"exp",  "89,1e30",                "", "inf", "OFLO"},
      {"exp2", "127,-126,-127",          "", "0x1p127,0x1p-126,0"},
      {"exp2", "128,1e30",               "", "inf", "OFLO"},
      {"ln",   "inf",                    "", "inf"},
      {"ln",   "0,-0,-0x1p-127",         "", "-inf", "DIV0"},
      {"log2", "-0,0x1p-127",            "", "-inf", "DIV0"},
      {"tanh", "inf,-0x1p-127",          "", "1,-0"},
      {"sigm", "-0x1.fffffep-25,inf,-inf", "", "0.5,1,0"},
      // 1/2 + x/4 is a tie here, and the true value is x^3/48 nearer to 1/2.
      {"sigm", "0x1p-23,0x3p-23,0x7p-23,-0x1p-24,-0x3p-24,-0x7p-24", "",
               "0.5,0x1.000002p-1,0x1.000006p-1,0.5,0x1.fffffep-2,0x1.fffffap-2"},
  });
  expand(cases, {kF16v2}, {
      {"exp",  "12,65504", "", "65504",  "OFLO"},
      {"exp2", "16,65504", "", "nan",    "OFLO|INV", "NANOO"},
      {"ln",   "0,-0",     "", "-65504", "DIV0"},
      {"log2", "0,-0",     "", "nan",    "DIV0", "NANOO"},
      {"exp",  "inf,-inf", "", "nan",    "INV"},
      {"exp2", "inf,-inf", "", "nan",    "INV"},
      {"ln",   "inf",      "", "nan",    "INV"},
      {"log2", "inf",      "", "nan",    "INV"},
      {"tanh", "inf,-inf", "", "nan",    "INV"},
      {"sigm", "inf,-inf", "", "nan",    "INV"},
  });
  return cases;
}
// clang-format on

}  // namespace tilesim::test
