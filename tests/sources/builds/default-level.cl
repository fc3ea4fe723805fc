// Without an -O flag, OpenCL must get the code of -O2, although IR would get that of -O0.
kernel void sum_rows(global float *y, global const float *x, float a, int rows) {
  unsigned i = __builtin_amdgcn_workitem_id_x();
  float s = 0;
  for (int j = 0; j < rows; j++)
    if (x[i + 64 * j] > 0) s += a * x[i + 64 * j];
  y[i] += s;
}
