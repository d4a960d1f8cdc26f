#include "isa/semantics/cases.hpp"

namespace tilesim::test {

Cases integerCases() {
  return {
      {"add $m0, $m1, $m2", "m1=0xFFFFFFFF m2=3", "m0=2"},
      {"add $m0, $m1, 65535", "m1=1", "m0=65536"},
      {"add $m0, $m1, -32768", "m1=1", "m0=-32767"},
      {"sub $m0, $m1, $m2", "m1=3 m2=5", "m0=-2"},
      {"sub $m0, 40000, $m1", "m1=3", "m0=39997"},
      {"sub $m0, -1, $m1", "m1=3", "m0=-4"},
      {"sub $m0, $m1, 10", "m1=3", "m0=-7"},
      {"mul $m0, $m1, $m2", "m1=0x10001 m2=0x10001", "m0=0x20001"},
      {"mul $m0, $m1, -3", "m1=7", "m0=-21"},
      {"min $m0, $m1, $m2", "m1=1 m2=-1", "m0=-1"},
      {"min $m0, $m1, 65535", "m1=1", "m0=1"},
      {"max $m0, $m1, $m2", "m1=1 m2=-1", "m0=1"},
      {"max $m0, $m1, -2", "m1=-5", "m0=-2"},
      {"abs $m0, $m1; abs $m2, $m3", "m1=-5 m3=5", "m0=5 m2=5"},
      {"abs $m0, $m1", "m1=0x80000000", "m0=0"},

      {"and $m0, $m1, $m2", "m1=0xFF00FF00 m2=0xF0F0F0F0", "m0=0xF000F000"},
      {"and $m0, $m1, 0xFFF", "m1=-1", "m0=0xFFF"},
      {"andc $m0, $m1, $m2", "m1=0xFF00FF00 m2=0xF0F0F0F0", "m0=0x0F000F00"},
      {"andc $m0, $m1, 0x801", "m1=-1", "m0=0xFFFFF7FE"},
      {"or $m0, $m1, $m2", "m1=0xFF00FF00 m2=0xF0F0F0F0", "m0=0xFFF0FFF0"},
      {"or $m0, $m1, 0xABC00000", "m1=1", "m0=0xABC00001"},
      {"xor $m0, $m1, $m2", "m1=0xFF00FF00 m2=0xF0F0F0F0", "m0=0x0FF00FF0"},
      {"xnor $m0, $m1, $m2", "m1=0xFF00FF00 m2=0xF0F0F0F0", "m0=0xF00FF00F"},
      {"shl $m0, $m1, $m2", "m1=0x80000003 m2=33", "m0=6"},
      {"shl $m0, $m1, 32", "m1=5", "m0=5"},
      {"shr $m0, $m1, 36", "m1=0x80000010", "m0=0x08000001"},
      {"shrs $m0, $m1, $m2", "m1=0x80000010 m2=36", "m0=0xF8000001"},
      {"shrs $m0, $m1, 30", "m1=0x7FFFFFFF", "m0=1"},

      {"cmpeq $m0, $m1, -1; cmpeq $m2, $m1, 65535", "m1=-1", "m0=1 m2=0"},
      {"cmpne $m0, $m1, $m1; cmpne $m2, $m1, $m3", "m1=4 m3=5", "m0=0 m2=1"},
      {"cmpult $m0, $m1, $m2; cmpult $m3, $m1, 1", "m1=1 m2=-1", "m0=1 m3=0"},
      {"cmpslt $m0, $m1, $m2; cmpslt $m3, $m1, -1", "m1=-1 m2=1", "m0=1 m3=0"},
      {"movz $m0, $m1, $m2; movz $m3, $mzero, $m2", "m1=2 m2=9", "m0=9"},
      {"movnz $m0, $m1, $m2; movnz $m3, $mzero, $m2", "m1=2 m2=9", "m0=9"},
      {"setzi $m0, 0xFFFFF; setzi $a0, 0x80001", "", "m0=0xFFFFF a0=0x80001"},
      {"atom $m0, $a1", "a1=f:snan", "m0=f:snan"},

      {"clz $m0, $m1; clz $m2, $mzero; clz $m3, $m4", "m1=0x00012345 m4=-1", "m0=15 m2=32 m3=0"},
      {"popc $m0, $m1", "m1=0x800F0301", "m0=8"},
      {"cms $m0, $m1; cms $m2, $m3", "m1=0xFFF00000 m3=0x40000000", "m0=11 m2=0"},
      {"cms $m0, $m1; cms $m2, $mzero; cms $m3, $m4", "m1=-1 m4=1", "m0=31 m2=31 m3=30"},
      {"bitrev8 $m0, $m1", "m1=0x0103F012", "m0=0x80C00F48"},

      // On $a registers these are raw bits: no flushing, no flags.
      {"and $a0, $a1, $a2", "a1=0xFF00FF00 a2=0x00F0F0F0", "a0=0x0000F000"},
      {"and $a0, $a1, 0x7F800000", "a1=-1", "a0=0x7F800000"},
      {"andc $a0, $a1, 0x80000000", "a1=0xFFA00000", "a0=0x7FA00000"},
      {"or $a0, $a1, 0x800; or $a2, $azero, 0x3F800000", "a1=1", "a0=0x801 a2=f:1"},
      {"not $a0, $a1", "a1=0xFFFFFFFE", "a0=1"},
      {"and64 $a0:1, $a2:3, $a4:5", "a2=0xC,0xC0 a4=0xA,0xA0", "a0=0x8,0x80"},
      {"andc64 $a0:1, $a2:3, $a4:5", "a2=0xC,0xC0 a4=0xA,0xA0", "a0=0x4,0x40"},
      {"or64 $a0:1, $a2:3, $a4:5", "a2=0xC,0xC0 a4=0xA,0xA0", "a0=0xE,0xE0"},
      {"not64 $a0:1, $a2:3", "a2=0,-2", "a0=-1,1"},

      // Registers without storage of their own.
      {"setzi $mzero, 1; setzi $m14, 2; add $m0, $mzero, $m14", "", "m0=0"},
      {"setzi $m12, 1; setzi $m13, 2; sub $m0, $mvertex_base, $mworker_base", "m12=8,20", "m0=12"},
      {"not64 $azeros, $a0:1; not64 $a8:9, $a0:1; or64 $a2:3, $azeros, $a8:9", "", "a2=0,0"},
      {"nop; fnop", "", ""},
  };
}

Cases permuteCases() {
  const std::string m = "m1=0x13121110 m2=0x23222120";
  const std::string a = "a2=0x13121110,0x17161514 a4=0x23222120,0x27262524";
  return {
      {"sort4x16lo $m0, $m1, $m2", m, "m0=0x21201110"},
      {"sort4x16hi $m0, $m1, $m2", m, "m0=0x23221312"},
      {"roll16 $m0, $m1, $m2", m, "m0=0x21201312"},
      {"shuf8x8lo $m0, $m1, $m2", m, "m0=0x21112010"},
      {"shuf8x8hi $m0, $m1, $m2", m, "m0=0x23132212"},
      {"sort8x8lo $m0, $m1, $m2", m, "m0=0x22201210"},
      {"sort8x8hi $m0, $m1, $m2", m, "m0=0x23211311"},
      {"roll8r $m0, $m1, $m2", m, "m0=0x20131211"},
      {"roll8l $m0, $m1, $m2", m, "m0=0x22212013"},
      {"sort8 $m0, $m1", m, "m0=0x13111210"},
      {"swap8 $m0, $m1", m, "m0=0x12131011"},
      {"sort4x16lo $a0, $a2, $a4", a, "a0=0x21201110"},
      {"sort4x16lo $a0, $a2:BU, $a4", a, "a0=0x21201312"},
      {"sort4x16hi $a0, $a2, $a4", a, "a0=0x23221312"},
      {"sort4x16hi $a0, $a2:BL, $a4", a, "a0=0x23221110"},
      {"roll16 $a0, $a2, $a4", a, "a0=0x21201312"},
      {"sort4x32lo $a0:1, $a2:3, $a4:5", a, "a0=0x13121110,0x23222120"},
      {"sort4x32hi $a0:1, $a2:3, $a4:5", a, "a0=0x17161514,0x27262524"},
      {"roll32 $a0:1, $a2:3, $a4:5", a, "a0=0x17161514,0x23222120"},
      {"roll32 $a2:3, $a2:3, $a2:3", a, "a2=0x17161514,0x13121110"},
  };
}

}  // namespace tilesim::test
