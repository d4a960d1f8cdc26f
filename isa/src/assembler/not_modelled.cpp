#include "assembler/not_modelled.hpp"

#include <array>

#include "assembler/diagnostics.hpp"
#include "assembler/text.hpp"

namespace tilesim::assembly {
namespace {

struct Group {
  std::string_view what;
  std::string_view names;
};

constexpr auto kGroups = std::to_array<Group>({
    {"a transpose instruction", "f16v4stacc f16v4istacc"},
    {"a matrix instruction",
     "f16v4sisoamp f16v4sihoamp f16v4hihoamp f16v4hihov4amp f32sisoamp f32sisov2amp"},
    {"a convolution instruction",
     "f16v4sisoslic f16v4sihoslic f16v4hihoslic f16v4hihov4slic f32sisoslic f32sisov2slic"},
    {"a load of convolution weights", "ld64putcs ld128putcs"},
    {"a sparse load", "ldd16a32 ldd16a64 ldd16b16 ldd16v2a32 ldb16b16 ld64a32pace ld64b16pace"},
    {"an ipu21 instruction",
     "f16v2tof8 f16v8tof8 f8v2tof16 f8v4tof16 f8v4class f8v8hihov4amp f8v8hihov4slic ldb8 "
     "ldb8step"},
    {"an ipu21 register", "$FP_NFMT $FP_SCL $FP_INFMT $FP_ISCL"},
    {"an exchange instruction", "send sans delay"},
});

bool isAmong(std::string_view name, std::string_view names) {
  for (Cursor cursor(names); !cursor.atEnd();) {
    if (equalIgnoringCase(name, cursor.takeWhile([](char c) { return c != ' '; }))) return true;
  }
  return false;
}

}  // namespace

void refuseIfNotModelled(std::string_view name) {
  for (const Group& group : kGroups) {
    if (isAmong(name, group.names)) fail("'{}' is {}, which is not modelled", name, group.what);
  }
}

void refuseIfAuxFormNotModelled(std::string_view mnemonic) {
  if (isAmong(mnemonic, "shuf8x8lo shuf8x8hi sort8x8lo sort8x8hi roll8r roll8l sort8 swap8")) {
    fail("'{}' on $a registers is an ipu21 instruction, which is not modelled", mnemonic);
  }
}

}  // namespace tilesim::assembly
