#include "isa/semantics/cases.hpp"

namespace tilesim::test {

Cases accumulatorCases() {
  const std::string even = "acc0=f:-10,20,30,40,50,60,70,80 ";
  const std::string halves = even + "a0=h:1,-2,3,4,5,6,7,-8";
  const std::string floats = even + "a0=f:1,-2,3,4";
  // Its square is 1 + 2^-11 + 2^-24, a tie that rounds down before anything is added.
  const std::string tie = "0x1.001p0";
  return {
      {"f32v2axpy $a4:5, $a0:1, $a2:3", floats + " tas=f:5", "a4=f:-10,20 acc0=f:8,-6"},
      {"f32v2axpy $a4:5, $a0:1, $a2:3", "tas=f:" + tie + " a0=f:" + tie + ",0x1p-127,-1,0",
       "a4=0,0 acc0=f:0x1p-11,0"},
      {"f16v4mix $a4:5, $a0:1, $a2:3", halves + " tas=h:1000,0.5",
       "a4=h:-10,20,30,40 acc0=f:1002.5,-1997,3003.5,3996"},
      {"f16v4gacc $a4:5", even, "a4=h:-10,20,30,40"},
      {"f32v2gina $a4:5, $a0:1, 0", floats, "a4=f:-10,20 acc0=f:30,40,50,60,70,80,1,-2"},
      {"f16v2gina $a4, $a0, 0", halves, "a4=h:-10,20 acc0=f:30,40,50,60,70,80,1,-2"},
      {"f32v2gina $a4:5, $a0:1, 1", floats + " acc1=f:5,6,7", "a4=f:5,6 acc1=f:7,0,0,0,0,0,1,-2"},
      {"f32v2gina $a4:5, $a0:1, 2", floats + " acc16=f:5,6,7", "a4=f:5,6 acc16=f:7,0,0,0,0,0,1,-2"},
      {"f16v2gina $a4, $a0, 3", halves + " acc17=f:5,6,7", "a4=h:5,6 acc17=f:7,0,0,0,0,0,1,-2"},

      {"f16v4acc $a0:1", halves, "acc0=f:-9,18,33,44"},
      {"f16v8acc $a0:3", halves, "acc0=f:-9,18,33,44,55,66,77,72"},
      {"f32v4acc $a0:3", floats, "acc0=f:-9,18,33,44"},
      {"f16v4absacc $a0:1", halves, "acc0=f:11,22,33,44"},
      {"f16v8absacc $a0:3", halves, "acc0=f:11,22,33,44,55,66,77,88"},
      {"f32v4absacc $a0:3", floats, "acc0=f:11,22,33,44"},
      {"f16v8sqacc $a0:3", halves, "acc0=f:-9,24,39,56,75,96,119,144"},
      {"f32v4sqacc $a0:3", floats, "acc0=f:-9,24,39,56"},
      {"f16v2cmac $a0, $a1", halves, "acc0=f:-15"},
      {"f16v4cmac $a0:1, $a2:3", halves, "acc0=f:-17,9"},
      {"f32mac $a1, $a2", floats, "acc0=f:-16"},
      {"f32v2mac $a0:1, $a2:3", floats, "acc0=f:-7,12"},
      {"f32v2aop $a0:1, $a2:3, 0", floats, "acc0=f:-7,14,34,32"},

      // Nothing is fused, and subnormals are flushed.
      {"f32mac $a0, $a0", "acc0=f:-1 a0=f:" + tie, "acc0=f:0x1p-11"},
      {"f32v4sqacc $a0:3", "acc0=f:-1,0x1p-126 a0=f:" + tie + ",0x1p-64,0,0", "acc0=f:0x1p-11"},
      {"f16v2cmac $a0, $a0", "acc0=f:-1 a0=h:1,0x1p-12", "acc0=f:0"},
      {"f32v4acc $a0:3", "acc0=f:-0x1.8p-126,0x1p-126 a0=f:0x1p-126,0x1p-127,0,0", "acc0=f:-0"},

      // Going in, only a signalling NaN, a half infinity or 0 times infinity raises a flag.
      {"f32v4acc $a0:3", "acc0=f:3e38,inf,1,1 a0=f:3e38,-inf,qnan,inf", "acc0=f:inf,nan,nan,inf"},
      {"f32v4acc $a0:3", "a0=f:snan,0,0,0", "acc0=f:nan sts=INV"},
      {"f16v4acc $a0:1", "a0=h:0,0,0,inf", "acc6=f:nan sts=INV"},
      {"f32v2mac $a0:1, $a2:3", "a0=f:1e30,qnan,1e30,0", "acc0=f:inf,nan"},
      {"f32mac $a0, $azero", "a0=f:inf", "acc0=f:nan sts=INV"},
      {"f16v2cmac $a0, $a1", "a0=h:1,1,1,-inf", "acc0=f:nan sts=INV"},
      {"f32v2axpy $a4:5, $a0:1, $a2:3", "tas=f:1e30 a0=f:1e30,inf,0,-inf", "a4=0,0 acc0=f:inf,nan"},
      {"f32v2axpy $a4:5, $a0:1, $a2:3", "tas=0 a0=f:1,inf,0,0", "a4=0,0 acc0=f:0,nan sts=INV"},
      {"f16v4mix $a4:5, $a0:1, $a2:3", "tas=h:1,inf a0=h:1,1,1,1,1,1,1,1",
       "a4=0,0 acc0=f:nan,nan,nan,nan sts=INV"},
      {"f16v2gina $a4, $a0, 0", "a0=h:inf,qnan", "a4=0 acc12=f:nan,nan sts=INV"},
      {"f32v2gina $a4:5, $a0:1, 0", "a0=f:inf,-0x1p-127", "a4=0,0 acc12=f:inf,-0"},

      // Overflow shows when an entry is read.
      {"f32v2axpy $a4:5, $azeros, $azeros", "acc0=f:-inf,nan", "a4=f:-inf,nan acc0=0,0 sts=OFLO"},
      {"f32v2gina $a4:5, $azeros, 0", "acc0=f:1,inf", "a4=f:1,inf acc0=0,0 sts=OFLO"},
      {"f16v4gacc $a4:5", "acc0=f:inf,1,2,3", "a4=h:nan,1,2,3 sts=OFLO|INV"},
      {"f16v4gacc $a4:5", "acc0=f:-1e5,1,2,3", "a4=h:-65504,1,2,3 sts=OFLO"},
      {"f16v4gacc $a4:5", "acc0=f:nan,1,2,3", "a4=h:nan,1,2,3"},
  };
}

}  // namespace tilesim::test
