#include "isa/semantics/cases.hpp"

namespace tilesim::test {

Cases loadAndStoreCases() {
  // Base plus delta is 0x80010, and each byte of memory from there on holds 0x90 plus its offset.
  const std::string at =
      "m1=0x80000 m2=16 m3=-2 a4=1,2 @0x80008=0x8B8A8988,0x8F8E8D8C,0x93929190,0x97969594,"
      "0x9B9A9998,0x9F9E9D9C,0xA3A2A1A0,0xA7A6A5A4,0xABAAA9A8,0xAFAEADAC";
  // p0, p1 and p2 are 0x50000, 0x80010 and 0x90808, and the three strides 2, -3 and -512.
  const std::string packed =
      "m0=0x01050000,0x24280010 m2=0x200FF402 a4=5,6 @0x50000=1,2 @0x80010=3,4";
  return {
      {"ldz8 $m0, $m1, $m2, 3", at, "m0=0x93"},
      {"lds8 $m0, $m1, $m2, $m3", at, "m0=0xFFFFFF8E"},
      {"lds8 $m0, $m1, 1; lds16 $m2, $m1, 0", "m1=0x50000 @0x50000=0xFFFF7F80",
       "m0=0x7F m2=0x7F80"},
      {"ldz16 $m0, $m1, $m2, 3", at, "m0=0x9796"},
      {"lds16 $m0, $m1, $m2, $m3", at, "m0=0xFFFF8D8C"},
      {"ldb16 $a0, $m1, $m2, 1", at, "a0=0x93929392"},
      {"ld32 $m0, $m1, $m2, 3", at, "m0=0x9F9E9D9C"},
      {"ld32 $a0, $m1, $m2, $m3", at, "a0=0x8B8A8988"},
      {"ld32 $m1, $m1, 2", at, "m1=0x8B8A8988"},
      {"ld64 $a0:1, $m1, $m2, 1", at, "a0=0x9B9A9998,0x9F9E9D9C"},
      {"ld128 $a0:3, $m1, $m2, 1", at, "a0=0xA3A2A1A0,0xA7A6A5A4,0xABAAA9A8,0xAFAEADAC"},

      {"ldz8step $m0, $m1, $m2+=, 127", at, "m0=0x90 m2=143"},
      {"lds8step $m0, $m1, $m2+=, -128", at, "m0=0xFFFFFF90 m2=-112"},
      {"ldz16step $m0, $m1, $m2+=, 3", at, "m0=0x9190 m2=22"},
      {"lds16step $m0, $m1, $m2+=, $m3", at, "m0=0xFFFF9190 m2=12"},
      {"ldb16step $a0, $m1, $m2+=, 1", at, "a0=0x91909190 m2=18"},
      {"ld32step $m0, $m1, $m2+=, -1", at, "m0=0x93929190 m2=12"},
      {"ld32step $a0, $m1, $m2+=, $m2", at, "a0=0x93929190 m2=80"},
      {"ld64step $a0:1, $m1, $m2+=, 6", at, "a0=0x93929190,0x97969594 m2=64"},
      {"ld64step $azeros, $m1, $m2+=, $m3", at, "m2=0"},
      {"ld128step $a0:3, $m1, $m2+=, 2", at,
       "a0=0x93929190,0x97969594,0x9B9A9998,0x9F9E9D9C m2=48"},

      {"st32 $m3, $m1, $m2, 4095", at, "@0x8400C=-2"},
      {"st32 $a4, $m1, $m2, $m3", at, "@0x80008=1"},
      {"st64 $a4:5, $m1, $m2, 1", at, "@0x80018=1,2"},
      {"st64 $a4:5, $m1, $m2, $m3", at, "@0x80000=1,2"},
      {"st32step $m2, $m1, $m2+=, -3", at, "@0x80010=16 m2=4"},
      {"st32step $a5, $m1, $m2+=, $m3", at, "@0x80010=2 m2=8"},
      {"st64step $a4:5, $m1, $m2+=, 6", at, "@0x80010=1,2 m2=64"},
      {"stm32 $m3, $m1, $m2", at, "@0x80040=-2"},
      {"stm32step $m2, $m1+=, $m3", at, "@0x80000=16 m1=0x7FFF8"},

      {"tapack $m0:1, $m4, $m5, $m6", "m4=0xFFE50000,0x00280010,0x80090808",
       "m0=0x01050000,0x24280010"},
      {"st64pace $a4:5, $m0:1+=, $m2, 0", packed, "@0x90808=5,6 m0=0x02050000,0x24280010"},
      {"st64pace $a4:5, $m0:1+=, $m2, 0b1100", packed, "@0x90808=5,6 m0=0x02050000,0x24280010"},
      {"st64pace $a4:5, $m0:1+=, $m2, 3", packed, "@0x90808=5,6 m0=0x01050000,0x23E80010"},
      {"ld2x64pace $a0:1, $a2:3, $m0:1+=, $m2, 0b1001", packed,
       "a0=1,2,3,4 m0=0x01050010,0x2427FFF8"},
      {"ldst64pace $a4:5, $a4:5, $m0:1+=, $m2, 0b1000", packed,
       "a4=1,2 @0x90808=5,6 m0=0xFE050008,0x24080010"},
      {"ld2xst64pace $a0:3, $a4:5, $m0:1+=, $m2, 0b010011", packed,
       "a0=1,2,3,4 @0x90808=5,6 m0=0x0304F000,0x24280018"},
  };
}

Cases dataFaultCases() {
  using enum FaultCause;
  return {
      {"ld32 $m0, $m1, 0", "m1=0x4BFFC", "", "", {UnmappedAddress, 0x4BFFC}},
      {"ldz8 $m0, $m1, 0", "m1=0xE7FFF", "m0=0"},
      {"ldz8 $m0, $m1, 1", "m1=0xE7FFF", "", "", {UnmappedAddress, 0xE8000}},
      {"st64step $a0:1, $mzero, $m1+=, 1", "m1=0xE8000", "", "", {UnmappedAddress, 0xE8000}},
      {"ld64step $azeros, $mzero, $m1+=, 1", "m1=0", "", "", {UnmappedAddress, 0}},
      // Sums wrap at 32 bits, but are not cut to 21.
      {"ld32 $m0, $m1, $m2, 0", "m1=0x80080000 m2=0x80000000 @0x80000=7", "m0=7"},
      {"ld32 $m0, $m1, 0", "m1=0x280000", "", "", {UnmappedAddress, 0x280000}},
      {"st32 $m0, $m1, 0", "m1=0xFFFFFFFC", "", "", {UnmappedAddress, 0xFFFFFFFC}},

      {"ldb16 $a0, $m1, 0", "m1=0x80001", "", "", {MisalignedAddress, 0x80001}},
      {"ld32 $m0, $m1, $m2, 0", "m1=0x80000 m2=2", "", "", {MisalignedAddress, 0x80002}},
      {"ld32 $m0, $m1, $m2, 0", "m1=0x80001 m2=3", "m0=0"},
      {"stm32 $m0, $m1, $mzero", "m1=0x80001", "", "", {MisalignedAddress, 0x80001}},
      {"st64 $a0:1, $m1, 0", "m1=0x80004", "", "", {MisalignedAddress, 0x80004}},
      {"ld128 $a0:3, $m1, 0", "m1=0x80008", "", "", {MisalignedAddress, 0x80008}},
      {"ld128 $a0:3, $m1, 0", "m1=0x7FFF0", "", "", {NotInterleaved, 0x7FFF0}},
      {"ld128step $a0:3, $mzero, $m1+=, 1", "m1=0x50000", "", "", {NotInterleaved, 0x50000}},
      // p2 is 0x90000 in these.
      {"ld2xst64pace $a0:3, $a4:5, $m0:1+=, $m2, 0",
       "m0=0x80000,0x24050000 a4=5,6",
       "@0x90000=5,6",
       "",
       {NotInterleaved, 0x50000}},
      {"ld2xst64pace $a0:3, $a4:5, $m0:1+=, $m2, 0",
       "m0=0x50000,0x24097FF0 a4=5,6",
       "@0x90000=5,6",
       "",
       {ElementClash, 0x90000}},
      {"ldst64pace $a0:1, $a4:5, $m0:1+=, $m2, 0",
       "m0=0x90010,0x24000000 a4=5,6",
       "@0x90000=5,6",
       "",
       {ElementClash, 0x90000}},
      // A store lands whenever its own address is good.
      {"ldst64pace $a0:1, $a4:5, $m0:1+=, $m2, 0",
       "m0=8,0x24000000 a4=5,6",
       "@0x90000=5,6",
       "",
       {UnmappedAddress, 8}},
      {"ldst64pace $a0:1, $a4:5, $m0:1+=, $m2, 0",
       "m0=0x850000,0x24000000",
       "",
       "",
       {MisalignedAddress, 0x90004}},

      // Only the low 16 bits of the delta count, and the quad's first register is kept.
      {"ld64a32 $a4:7, $m0++, $m1, $m2", "m0=0x80000,0x50000,0x10004 @0x80000=2,3 @0x50004=1",
       "a5=1,2,3 m0=0x80008"},
      {"{ld64a32 $a4:7, $m0++, $m1, $m2; setzi $a4, 9}",
       "m0=0x80000,0x50000,4 @0x80000=2,3 @0x50004=1", "a4=9,1,2,3 m0=0x80008"},
      {"ld64a32 $a0:3, $m0++, $m1, $m2", "m0=0x50000,0x50000,8", "", "", {ElementClash, 0x50008}},

      // An element is 16 KiB of region 0, or every second 8 bytes of 32 KiB of region 1.
      {"ld2x64pace $a0:1, $a2:3, $m0:1+=, $m2, 0",
       "m0=0x50000,0x53FF8",
       "",
       "",
       {ElementClash, 0x53FF8}},
      {"ld2x64pace $a0:1, $a2:3, $m0:1+=, $m2, 0", "m0=0x53FF8,0x54000",
       "a0=0,0,0,0 m0=0x54000,0x54008"},
      {"ld2x64pace $a0:1, $a2:3, $m0:1+=, $m2, 0",
       "m0=0x80008,0x87FF8",
       "",
       "",
       {ElementClash, 0x87FF8}},
      {"ld2x64pace $a0:1, $a2:3, $m0:1+=, $m2, 0", "m0=0x80000,0x80008",
       "a0=0,0,0,0 m0=0x80008,0x80010"},
      {"ld2x64pace $a0:1, $a2:3, $m0:1+=, $m2, 0", "m0=0x87FF0,0x88000",
       "a0=0,0,0,0 m0=0x87FF8,0x88008"},
      {"ld2x64pace $a0:1, $a2:3, $m0:1+=, $m2, 0", "m0=0x7FFF0,0x80000",
       "a0=0,0,0,0 m0=0x7FFF8,0x80008"},

      // A worker fetches from PC + 4 to PC + 16, and the supervisor up to PC + 64.
      {"ld32 $m0, $m1, 0", "m1=0x4FFFC", "", "", {FetchClash, 0x4FFFC}},
      {"st32 $m0, $m1, 0", "m0=7,0x4C000", "@0x4C000=7", "", {FetchClash, 0x4C000}},
      {"ld32 $m0, $m1, 0", "m1=0x50000 pc=0x4FFEC", "m0=0"},
      {"ld32 $m0, $m1, 0", "m1=0x50000 pc=0x4FFF0", "", "", {FetchClash, 0x50000}},
      {"ld32 $m0, $m1, 0", "m1=0x4C000 pc=0x4FFFC", "m0=0"},
      {".supervisor; ld32 $m0, $m1, 0", "m1=0x50000 pc=0x4FFC0", "", "", {FetchClash, 0x50000}},
      {"ld32 $m0, $m1, 0", "m1=0x80008 pc=0x7FFF4", "m0=0"},
      {"ld32 $m0, $m1, 0", "m1=0x80008 pc=0x7FFF8", "m0=0"},  // Region 1 never clashes so.
      {"ld32 $m0, $m1, 0", "m1=0x80000 pc=0x7FFF4", "m0=0"},
      {"ld32 $m0, $m1, 0", "m1=0x7C000 pc=0x7FFF8", "", "", {FetchClash, 0x7C000}},

      // Every address is checked before any clash.
      {"ld32 $m0, $m1, 0", "m1=0x4C002", "", "", {MisalignedAddress, 0x4C002}},
      {"ld2x64pace $a0:1, $a2:3, $m0:1+=, $m2, 0",
       "m0=0x4C000,0x4C004",
       "",
       "",
       {MisalignedAddress, 0x4C004}},
  };
}

}  // namespace tilesim::test
