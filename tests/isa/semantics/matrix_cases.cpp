#include "isa/semantics/cases.hpp"

namespace tilesim::test {

Cases weightAndSparseLoadCases() {
  using enum FaultCause;
  const std::string weights = "@0x80000=1,2,3,4 cccsload=0x80000";
  const std::string sparse = "m0=0x60002 m1=0x80000 @0x60000=0x00180010,0x00300020 ";
  const std::string data = "@0x80008=0x22221111,0x44443333,0x66665555";
  const std::string paced = "m0=0x80008,0x60004 @0x60004=0xBBBBAAAA " + data;
  return {
      {".supervisor; ld64putcs $CWEI_15_3", weights, "w126=1,2 cccsload=0x80008 version=1"},
      {".supervisor; ld128putcs $CWEI_0_2", weights, "w4=1,2,3,4 cccsload=0x80010 version=1"},
      {".supervisor; ld64putcs 64", "cccsload=1", "", "", {BadWeightIndex, 64}},
      {".supervisor; ld128putcs 1", weights, "", "", {BadWeightIndex, 1}},
      {".supervisor; ld64putcs 0", "cccsload=0x80004", "", "", {MisalignedAddress, 0x80004}},
      {".supervisor; ld128putcs 0", "cccsload=0x60000", "", "", {NotInterleaved, 0x60000}},
      {".supervisor; ld64putcs 0", "cccsload=0x4C100", "", "", {FetchClash, 0x4C100}},

      {"ldd16b16 $a0, $m0++, $m1, $m2@", sparse + data + " m2=0x7000A",
       "a0=0x22222222 m0=0x60004 m2=0x18"},
      {"ldd16a32 $a0, $m0++, $m1, $m2@", sparse + data + " m2=12",
       "a0=0x44443333 m0=0x60004 m2=0x18"},
      {"ldd16a64 $a0:1, $m0++, $m1, $m2@", sparse + data + " m2=8",
       "a0=0x22221111,0x44443333 m0=0x60004 m2=0x18"},
      {"ldd16v2a32 $a0, $m0++, $m1, $m2@", sparse + data + " m0=0x60004 m2=0x100008",
       "a0=0x66665555 m0=0x60008 m2=0x300020"},
      {"ldd16a32 $a0, $m0++, $m1, $m2@",
       "m0=0x60000 m1=0x60000 m2=8",
       "",
       "",
       {ElementClash, 0x60000}},
      {"ldb16b16 $a0:1, $m1, $m2++, $m3>>", data + " m1=0x80000 m2=0xA0012 m3=0xF0000023",
       "a0=0x22222222,0x66666666 m2=0xC001A m3=0x0F000002"},
      {"ldb16b16 $a0:1, $m1, $m2++, $m3>>", "m1=0x60000 m2=0x0000FFFE m3=1",
       "a0=0,0 m2=0x20002 m3=0"},
      {"ld64a32pace $a0:1, $a2, $m0:1+=, $m2, 0b0100", paced + " m2=3",
       "a0=0x22221111,0x44443333,0xBBBBAAAA m0=0x80010,0x60010"},
      {"ld64b16pace $a0:1, $a2, $m0:1+=, $m2, 0b0001", paced + " m2=0x3FF",
       "a0=0x22221111,0x44443333,0xAAAAAAAA m0=0x80000,0x60006"},
  };
}

/// One issue each, with one engine. matrix_test.cpp follows whole rounds.
Cases matrixCases() {
  const std::string state = "acc0=f:10,20 acc1=f:30,40 acc16=f:50,60 acc17=f:70,80 ";
  const std::string halves = state + "a0=h:1,2,3,4 w0=h:1,1,1,1,2,0,0,0 w64=h:0,0,0,-1 ";
  const std::string floats = state + "a0=f:2 tas=f:3 w0=f:1,2 w64=f:4,5,0,0,0,0,0,6 a2=f:7,8";
  const std::string bytes =
      state + "ipu21=1 nfmt=3 scl=1 a0=0x40404040,0x48 w0=0x40,0x40 a2=h:5,6,7,8";
  return {
      {"f16v4sisoamp $a4:5, $a0:1, $a2:3, 0", halves + "a2=f:5,6",
       "a4=f:10,20 acc0=f:40,40 acc1=f:5,6"},
      {"f16v4sihoamp $a4, $a0:1, $a2:3, 1", halves + "a2=f:5,6",
       "a4=h:30,40 acc0=f:12,20 acc1=f:5,6"},
      {"f16v4hihoamp $a4, $a0:1, $a2, 0", halves + "a2=h:5,6",
       "a4=h:10,20 acc0=f:40,40 acc1=f:5,6"},
      {"f16v4hihov4amp $a4:5, $a0:1, $a2:3, 0", halves + "a2=h:5,6,7,8",
       "a4=h:10,20,50,60 acc0=f:40,40 acc1=f:5,6 acc16=f:66,80 acc17=f:7,8"},
      {"f32sisoamp $a4:5, $a0, $a2:3, 1", floats, "a4=f:30,40 acc0=f:14,20"},
      {"f32sisov2amp $a4:5, $a0, $a2:3, 0", floats,
       "a4=f:10,20 acc0=f:32,40 acc1=f:7,8 acc16=f:68,60 tas=f:2"},
      {"f8v8hihov4amp $a4:5, $a0:1, $a2:3, 0", bytes,
       "a4=h:10,20,50,60 acc0=f:36,40 acc1=f:5,6 acc16=f:70,80 acc17=f:7,8"},

      {"f16v4sisoslic $a4:5, $a0:1, $a2:3, 1", halves + "a2=f:5,6", "a4=f:10,20 acc0=f:7,6"},
      {"f16v4sihoslic $a4, $a0:1, $a2:3, 0", halves + "a2=f:5,6", "a4=h:10,20 acc0=f:15,6"},
      {"f16v4hihoslic $a4, $a0:1, $a2, 0", halves + "a2=h:5,6", "a4=h:10,20 acc0=f:15,6"},
      {"f16v4hihov4slic $a4:5, $a0:1, $a2:3, 0", halves + "a2=h:5,6,7,8",
       "a4=h:10,20,50,60 acc0=f:15,6 acc16=f:3,8"},
      {"f32sisoslic $a4:5, $a0, $a2:3, 0", floats, "a4=f:10,20 acc0=f:9,8"},
      {"f32sisov2slic $a4:5, $a0, $a2:3, 4", floats,
       "a4=f:50,60 acc0=f:14,20 acc16=f:19,8 tas=f:2"},
      {"f8v8hihov4slic $a4:5, $a0:1, $a2:3, 0", bytes, "a4=h:10,20,50,60 acc0=f:11,6 acc16=f:7,8"},

      // Only the weights in use raise INV.
      {"f16v4sisoamp $a4:5, $azeros, $azeros, 0", "w2=h:inf w16=h:inf w64=h:inf", "a4=0,0"},
      {"f16v4sisoamp $a4:5, $azeros, $azeros, 0", "w8=h:inf", "a4=0,0 acc2=f:nan sts=INV"},
      {"f32sisov2amp $a4:5, $a0, $a2:3, 0",
       floats + " tas=f:snan ctl=INV",
       "sts=INV",
       "",
       {FaultCause::FloatingPoint, 1}},

      // The transposes keep any bits.
      {"f16v4istacc $a4:5, $a0:1, $a2:3, 0", "acc1=1,2,3,4 a0=0x7FA00001,3,0x7FA00000,0",
       "a4=1,2 acc1=3,4 acc0=1,0,0x7FA07FA0,0,3"},
      {"f16v4stacc $a4:5, 0", "acc0=1,2,3,4,5,6,7,8", "a4=1,2 acc1=3,4,5,6,7,8"},
      {"f16v4stacc $a4:5, 1", "acc1=1,2,3,4,5,6,7,8", "a4=1,2 acc1=3,4,5,6"},
  };
}

Cases ipu21Cases() {
  const std::string halves = "ipu21=1 a0=0x3CC03C40,0x5BBFC29A,0x10005BC0,0x7C009200 ";
  const std::string narrow = "f16v8tof8 $a4:5, $a0:3";
  const std::string bytes = "a0=0x03020100,0x13121110";
  return {
      {narrow, halves + "nfmt=2", "a4=0x7FCD4240,0x8081007F sts=INV|OFLO"},
      {narrow, halves + "nfmt=2 ctl=NANOO", "a4=0x7FCD4240,0x80810080 sts=INV|OFLO"},
      {narrow, halves + "nfmt=2 scl=62", "a4=0x6FBD3230,0x80000070 sts=INV"},
      {narrow, halves + "nfmt=0 scl=8", "a4=0x7FE76160,0x80B6347F sts=INV|OFLO"},
      {"f16v2tof8 $a4, $a0", halves + "nfmt=2", "a4=0x42404240"},
      {"f8v4tof16 $a4:5, $a0", "nfmt=2 a0=0x807FC403", "a4=0xBE001A00,0x7ECE5B80 sts=INV"},
      {"f8v4tof16 $a4:5, $a0", "scl=1 a0=0x807FC403", "a4=0xC4000300,0x7ECE7BFF sts=INV|OFLO"},
      {"f8v2tof16 $a4, $a0", "nfmt=2 a0=0x807FC403", "a4=0xBE001A00"},
      {"f8v4class $a4, $a0", "nfmt=2 a0=0x08870080", "a4=0x07090601"},
      {"f8v4class $a4, $a0", "a0=0x84830403", "a4=0x0409070A"},

      {"ldb8 $a0, $m0, 1", "m0=0x80000 @0x80000=0xAB00", "a0=0xABABABAB"},
      {"ldb8step $a0, $mzero, $m0+=, 3", "m0=0x80001 @0x80000=0xAB00", "a0=0xABABABAB m0=0x80004"},
      {"shuf8x8lo $a2, $a0, $a1", bytes, "a2=0x11011000"},
      {"shuf8x8hi $a2, $a0, $a1", bytes, "a2=0x13031202"},
      {"sort8x8lo $a2, $a0, $a1", bytes, "a2=0x12100200"},
      {"sort8x8hi $a2, $a0, $a1", bytes, "a2=0x13110301"},
      {"roll8r $a2, $a0, $a1", bytes, "a2=0x10030201"},
      {"roll8l $a2, $a0, $a1", bytes, "a2=0x12111003"},
      {"sort8 $a2, $a0", bytes, "a2=0x03010200"},
      {"swap8 $a2, $a0", bytes, "a2=0x02030001"},

      {"uput $FP_NFMT, $a0; uget $a1, $FP_NFMT", "ipu21=1 a0=-1", "nfmt=2 a1=2"},
      {"uput $FP_NFMT, $azero", "ipu21=1 nfmt=3", "nfmt=1"},
      {"uput $FP_SCL, $a0; uget $a1, $FP_SCL", "ipu21=1 a0=-2", "scl=62 a1=62"},
      {"uput $FP_SCL, $a0", "", "", "", {FaultCause::UnknownCsr, 0x10A}},
      {"uget $a0, $FP_NFMT", "", "", "", {FaultCause::UnknownCsr, 0x109}},
  };
}

}  // namespace tilesim::test
