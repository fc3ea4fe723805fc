// The kernel departs, so the module is also compiled as it was. That takes longer, because of the kernel's exported
// twin, and must not replace the .dwo file of the code that is delivered.
#define STEP(n) seed = seed * 3 + first[(seed + n) & 255]; if (seed & 1) out[n] = seed;
#define EIGHT(n) STEP(n##0) STEP(n##1) STEP(n##2) STEP(n##3) STEP(n##4) STEP(n##5) STEP(n##6) STEP(n##7)
#define MANY(n) EIGHT(n##0) EIGHT(n##1) EIGHT(n##2) EIGHT(n##3) EIGHT(n##4) EIGHT(n##5) EIGHT(n##6) EIGHT(n##7)
static void meet(void) {
  __builtin_amdgcn_fence(__ATOMIC_RELEASE, "workgroup");
  __builtin_amdgcn_s_barrier();
  __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "workgroup");
}
kernel void stir(global unsigned *out) {
  local unsigned first[256], second[256];
  unsigned i = __builtin_amdgcn_workitem_id_x(), seed = out[i];
  first[i] = seed;
  meet();
  MANY(1) MANY(2) MANY(3) MANY(4)
  meet();
  second[i] = seed;
  meet();
  out[i] = second[255 - i];
}
