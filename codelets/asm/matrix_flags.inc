// The names of the last operand of AMP, SLIC and the transposes. E counts the engines in use, P is
// the phase, and W the weight word.

.irp engines, 1, 2, 3, 4
  .irp phase, 0, 1, 2, 3, 4, 5, 6, 7
    .set TAMP_F32_E\engines\()_P\phase, 8 * (\engines - 1) + \phase
  .endr
  .irp n, 0, 1, 2, 3
    .set TAMP_F16V4_E\engines\()_P\n, 8 * (\engines - 1) + \n
    .set TAMP_F8V8_E\engines\()_P\n, 8 * (\engines - 1) + \n
    .set TSLIC_F16V4_1x\engines\()_W\n, 8 * (\engines - 1) + \n
    .set TSLIC_F32_1x\engines\()_W\n\()_P0, 8 * (\engines - 1) + \n
    .set TSLIC_F32_1x\engines\()_W\n\()_P1, 8 * (\engines - 1) + 4 + \n
  .endr
.endr

.irp phase, 0, 1
  .set TSTACC_P\phase, \phase
  .set TISTACC_P\phase, \phase
.endr
