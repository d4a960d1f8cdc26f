#include "isa/semantics/cases.hpp"

namespace tilesim::test {

Cases acrossLaneCases() {
  return {
      {"f32clamp $a0, $a2, $a4:5; f32clamp $a1, $a3, $a4:5", "a2=f:-inf,1.5 a4=f:1,2",
       "a0=f:1,1.5"},
      {"f32v2clamp $a0:1, $a2:3, $a4:5", "a2=f:inf,-5 a4=f:1,2", "a0=f:2,1"},
      {"f32v2clamp $a0:1, $a2:3, $a4:5", "a2=f:-0,0x1p-127 a4=f:0,1", "a0=f:0,0"},
      {"f32v2clamp $a0:1, $a2:3, $a4:5", "a2=f:qnan,0 a4=f:1,2", "a0=f:nan,1"},
      {"f32v2clamp $a0:1, $a2:3, $a4:5", "a2=f:0,3 a4=f:qnan,2", "a0=f:nan,nan"},
      {"f16v2clamp $a0, $a2, $a4", "a2=h:inf,-inf a4=h:-inf,7", "a0=h:7,-inf"},
      {"f16v2clamp $a0, $a2, $a4", "a2=h:0,3 a4=h:1,snan", "a0=h:nan,nan sts=INV"},
      {"f16v4clamp $a0:1, $a2:3, $a4", "a2=h:0,1.5,snan,3 a4=h:1,2", "a0=h:1,1.5,nan,2 sts=INV"},
      {"f16v4clamp $a0:1, $a2:3, $a4", "a2=h:0,1,1.5,3 a4=h:2,1", "a0=h:2,2,1,1"},

      {"f32class $a0, $a2; f32class $a1, $a3", "a2=f:snan,qnan", "a0=1,2"},
      {"f32v2class $a0, $a2:3; f32v2class $a1, $a4:5", "a2=f:-inf,-1,1,inf", "a0=0x0403,0x0807"},
      {"f32v2class $a0, $a2:3", "a2=f:-0x1p-127,0x1p-127", "a0=0x0605"},
      {"f16v2class $a0, $a2", "a2=h:-0x1p-15,0x1p-24", "a0=0x0A09"},
      {"f16v4class $a0, $a2:3", "a2=h:snan,qnan,-inf,-1", "a0=0x04030201"},
      {"f16v4class $a0, $a2:3", "a2=h:-0,0,0x1p-14,inf", "a0=0x08070605"},

      {"f16v2maxc $a0, $a2; f16v2maxc $a1, $a3", "a2=h:-1,-2,-0,inf", "a0=h:-1,0,inf,0"},
      {"f16v4maxc $a0, $a2:3", "a2=h:1,2,qnan,-3", "a0=h:2,-3"},
      {"f16v4maxc $a0, $a2:3", "a2=h:0,-0,4,snan", "a0=h:0,nan sts=INV"},
      {"f16v2sum $a0, $a2", "a2=h:65504,65504", "a0=f:131008"},
      {"f16v2sum $a0, $a2", "a2=h:1,inf", "a0=f:nan sts=INV"},
      {"f16v4sum $a0:1, $a2:3", "a2=h:2048,0.25,1,0x3p-24", "a0=f:2048.25,0x1.000004p0"},
      {"f16v4sum $a0:1, $a2:3", "a2=h:qnan,1,-0,-0", "a0=f:nan,-0"},
  };
}

Cases conversionCases() {
  const auto rounded = [](const std::string& mode) {
    return "f32int $a0, $a4, " + mode + "; f32int $a1, $a5, " + mode + "; f32int $a2, $a6, " +
           mode + "; f32int $a3, $a7, " + mode;
  };
  const std::string fractions = "a4=f:2.5,-2.5,-0.25,3.5";
  return {
      {"f32tof16 $a0, $a2", "a2=f:2051", "a0=h:2052,2052"},
      {"f32v2tof16 $a0, $a2:3", "a2=f:65519.996,-0x1p-127", "a0=h:65504,-0"},
      {"f32v2tof16 $a0, $a2:3", "a2=f:1,-65520", "a0=h:1,-65504 sts=OFLO"},
      {"f32v2tof16 $a0, $a2:3", "a2=f:1,-inf", "a0=h:1,nan sts=INV"},
      {"f32v2tof16 $a0, $a2:3", "a2=f:snan,1", "a0=h:nan,1 sts=INV"},
      {"f32v4tof16 $a0:1, $a4:7", "a4=f:1,-2,qnan,0x1.8p-24", "a0=h:1,-2,nan,0x1p-23"},
      {"f32v4tof16 $a4:5, $a4:7", "a4=f:1,2,3,1e5 ctl=NANOO", "a4=h:1,2,3,nan sts=OFLO|INV"},
      {"f16tof32 $a0, $a2", "a2=h:-0x1p-24,snan", "a0=f:-0x1p-24"},
      {"f16tof32 $a0, $a2", "a2=h:snan,1", "a0=f:nan sts=INV"},
      {"f16v2tof32 $a2:3, $a2", "a2=h:-inf,qnan", "a2=f:-inf,nan"},

      {rounded("0"), fractions, "a0=f:2,-2,-0,4"},
      {rounded("1"), fractions, "a0=f:3,-2,-0,4"},
      {rounded("2"), fractions, "a0=f:2,-3,-1,3"},
      {rounded("3"), fractions, "a0=f:2,-2,-0,3"},
      {rounded("4"), fractions, "a0=f:3,-3,-0,4"},
      {rounded("5"), fractions, "a0=f:2,-2,-0,4"},
      {rounded("6"), fractions, "a0=f:2,-2,-0,4"},
      {rounded("7"), fractions, "a0=f:2,-2,-0,4"},
      {rounded("1"), "a4=f:0x1p-127,1e30,-inf,qnan", "a0=f:0,1e30,-inf,nan"},
      {rounded("4"), "a4=f:0x1.fffffep-2,8388609,0,snan", "a0=f:0,8388609,0,nan sts=INV"},

      {"f32toi32 $a0, $a2; f32toi32 $a1, $a3", "a2=f:2.5,-3.5", "a0=2,-4"},
      {"f32toi32 $a0, $a2; f32toi32 $a1, $a3", "a2=f:-0x1p31,0x1.fffffep30",
       "a0=0x80000000,0x7FFFFF80"},
      {"f32toi32 $a0, $a2", "a2=f:0x1p31", "a0=0x80000000 sts=INV"},
      {"f32toi32 $a0, $a2", "a2=f:-0x1.000002p31", "a0=0x80000000 sts=INV"},
      {"f32toi32 $a0, $a2", "a2=f:qnan", "a0=0x80000000 sts=INV"},
      {"f32toui32 $a0, $a2; f32toui32 $a1, $a3", "a2=f:-0.5,0x1.fffffep31", "a0=0,0xFFFFFF00"},
      {"f32toui32 $a0, $a2", "a2=f:1.5", "a0=2"},
      {"f32toui32 $a0, $a2", "a2=f:-0.75", "a0=0 sts=INV"},
      {"f32toui32 $a0, $a2", "a2=f:0x1p32", "a0=0 sts=INV"},
      {"f32toui32 $a0, $a2", "a2=f:inf", "a0=0 sts=INV"},
      {"f32fromi32 $a0, $a2; f32fromi32 $a1, $a3", "a2=16777217,-16777219",
       "a0=f:16777216,-16777220"},
      {"f32fromui32 $a0, $a2", "a2=0xFFFFFFFF", "a0=f:0x1p32"},
  };
}

Cases randomCases() {
  const std::string fields = "a2=0x00017D00,0xFFFF8001 r0=0x12341233,0xFFFF0000 r1=-1,-1";
  return {
      {"urand32 $a0", "r0=1,2 r1=3,4", "a0=1", "draw"},
      {"urand64 $a0:1", "r0=1,2 r1=3,4", "a0=1,2", "draw"},
      {"urand64 $azeros", "", "", "draw"},

      {"f32v2grand $a0:1", "r0=0,0xF0000000 r1=-1,-1", "a0=f:-5.8125,5.8125", "draw"},
      // The fields of r0 are 1 to 12, and those of r1 are 16 six times and then 15 six times.
      {"f32v2grand $a0:1", "r0=0xCC520C41,0x062D4941 r1=0xE1084210,0x07BDEF7B", "a0=f:-3.375,0",
       "draw"},
      {"f16v2grand $a0", "r0=0xCC520C41,0x062D4941 r1=-1,-1", "a0=h:-3.375,5.8125", "draw"},

      {"f16v4rmask $a0:1, $a2:3, $a4", fields + " a4=0x1234", "a0=0x7D00,0x8001", "draw"},
      {"f16v4rmask $a0:1, $a2:3, $a4", fields + " a4=0xFFFF", "a0=0x00017D00,0x8001", "draw"},
      {"f16v4rmask $a0:1, $a2:3, $a4", fields + " a4=0x10000", "a0=0x00017D00,0xFFFF8001", "draw"},
      {"f16v4rmask $a0:1, $a2:3, $a4", fields + " a4=0xFFFE0000", "a0=0,0", "draw"},
      {"f32v2rmask $a0:1, $a2:3, $a4", fields + " a4=0x1234", "a0=0x00017D00,0xFFFF8001", "draw"},
      {"f32v2rmask $a0:1, $a2:3, $a4", fields + " a4=0x1233", "a0=0,0xFFFF8001", "draw"},

      {"f32sufromui $a0, $a2; f32sufromui $a1, $a3", "a2=0,0xFFFFFFFF", "a0=f:-0.5,0.5"},
      {"f32v2sufromui $a0:1, $a2:3", "a2=0x7FFFFFFF,0x80000000", "a0=f:-0x1p-33,0x1p-33"},
      {"f32v2sufromui $a0:1, $a2:3", "a2=0x80800001,0xC0000040",
       "a0=f:0x1.000004p-9,0x1.000002p-2"},
      {"f16v2sufromui $a0, $a2", "a2=0xFFFF0000", "a0=h:-0.5,0.5"},
      {"f16v4sufromui $a0:1, $a2:3", "a2=0x80007FFF,0x84018400",
       "a0=h:-0x1p-17,0x1p-17,0x1p-6,0x1.008p-6"},
  };
}

Cases stochasticRoundingCases() {
  // A result a quarter of the way to the next half goes up when its 13 low bits of noise reach
  // 0x1800. These draws take lanes 0 and 2 up, and lanes 1 and 3.
  const std::string even = "ctl=ESR r0=0xF7FF1800,0x0000FFFF r1=-1,-1 ";
  const std::string odd = "ctl=ESR r0=0x180017FF,0x1FFFE000 ";
  const std::string floats =
      "a4=f:2048.5,2048.5,-2048.5,-2048.5 acc0=f:2048.5,2048.5,-2048.5,-2048.5";
  const std::string halves = "a2=h:2048,2048,-2048,-2048 a4=h:0.5,0.5,-0.5,-0.5";
  const std::string factors = "a2=h:1025,1025,-1025,-1025 a4=h:1.25,1.25,1.25,1.25";
  return {
      {"f32tof16 $a0, $a4", even + floats, "a0=h:2050,2050", "draw"},
      {"f32tof16 $a0, $a4", odd + floats, "a0=h:2048,2048", "draw"},
      {"f32v2tof16 $a0, $a4:5", odd + floats, "a0=h:2048,2050", "draw"},
      {"f32v4tof16 $a0:1, $a4:7", even + floats, "a0=h:2050,2048,-2050,-2048", "draw"},
      {"f32v4tof16 $a0:1, $a4:7", odd + floats, "a0=h:2048,2050,-2048,-2050", "draw"},
      {"f16v2add $a0, $a2, $a4", even + halves, "a0=h:2050,2048", "draw"},
      {"f16v4add $a0:1, $a2:3, $a4:5", odd + halves, "a0=h:2048,2050,-2048,-2050", "draw"},
      {"f16v2sub $a0, $a2, $a5", odd + halves, "a0=h:2048,2050", "draw"},
      {"f16v4sub $a0:1, $a2:3, $a4:5", "ctl=ESR r0=0x0FFF1000,0x10000FFF " + halves,
       "a0=h:2048,2047,-2047,-2048", "draw"},
      {"f16v2mul $a0, $a2, $a4", even + factors, "a0=h:1282,1281", "draw"},
      {"f16v4mul $a0:1, $a2:3, $a4:5", odd + factors, "a0=h:1281,1282,-1281,-1282", "draw"},
      {"f16v2absadd $a0, $a3, $a4", odd + halves, "a0=h:2048,2050", "draw"},
      {"f16v4absadd $a0:1, $a2:3, $a4:5", even + halves, "a0=h:2050,2048,2050,2048", "draw"},
      {"f16v4gacc $a0:1", even + floats, "a0=h:2050,2048,-2050,-2048", "draw"},
      {"f16v4mix $a0:1, $azeros, $azeros", odd + floats, "a0=h:2048,2050,-2048,-2050 acc0=0,0,0,0",
       "draw"},
      {"f16v2gina $a0, $azero, 0", odd + floats, "a0=h:2048,2050 acc0=f:-2048.5,-2048.5,0,0",
       "draw"},

      // A sum is rounded to float first, here to 2048, which no noise can then move down.
      {"f16v2sub $a0, $a2, $a4", "ctl=ESR a2=h:2048,2048 a4=h:0x1p-24,0x1p-13", "a0=h:2048,2047",
       "draw"},
      // Half the smallest subnormal takes 24 bits of noise, the top 8 from r1. Less is always zero.
      {"f32v4tof16 $a0:1, $a4:7",
       "ctl=ESR r0=-1,-1 r1=0x807F807F,-1 a4=f:0x1p-25,0x1p-25,-0x1p-25,-0x1p-25",
       "a0=h:0,0x1p-24,-0,-0x1p-24", "draw"},
      {"f32v2tof16 $a0, $a4:5", "ctl=ESR r0=-1,-1 r1=-1,-1 a4=f:-0x1.fffffep-26,0", "a0=h:-0,0",
       "draw"},
      {"f32v2tof16 $a0, $a4:5", odd + "a4=f:65512,1", "a0=h:65504,1", "draw"},
      {"f32v2tof16 $a0, $a4:5", even + "a4=f:65512,1", "a0=h:65504,1 sts=OFLO", "draw"},
      {"f32v2tof16 $a0, $a4:5", even + "ctl=ESR|NANOO a4=f:65512,1", "a0=h:nan,1 sts=OFLO|INV",
       "draw"},
      // The draw is made even when no result needs it.
      {"f32v2tof16 $a0, $a4:5", even + "a4=f:qnan,inf", "a0=h:nan,nan sts=INV", "draw"},
      {"f16v4add $azeros, $azeros, $azeros", even, "", "draw"},
  };
}

}  // namespace tilesim::test
