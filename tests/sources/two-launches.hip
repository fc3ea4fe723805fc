// One kernel in dynamic LDS, launched along a row of its tile and then along a column.
struct dim3 {
  unsigned x, y, z;
  constexpr dim3(unsigned x = 1, unsigned y = 1, unsigned z = 1) : x(x), y(y), z(z) {}
};
extern "C" int __hipPushCallConfiguration(dim3, dim3, unsigned long = 0, void * = 0);
extern "C" int hipLaunchKernel(const void *, dim3, dim3, void **, unsigned long, void *);

__attribute__((global)) void k(int *out) {
  extern __attribute__((shared)) int tile[];
  int x = __builtin_amdgcn_workitem_id_x(), y = __builtin_amdgcn_workitem_id_y();
  tile[32 * x + y] = out[x + y];
  __builtin_amdgcn_fence(__ATOMIC_SEQ_CST, "workgroup");
  out[x + y] = tile[32 * x + y];
}

void run(int *out) {
  k<<<1, dim3(1, 32), 4096>>>(out);
  k<<<1, dim3(32, 1), 4096>>>(out);
}
