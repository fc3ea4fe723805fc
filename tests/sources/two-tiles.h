// The body of a kernel for 256 work-items. It is done with `first` before it writes `second`.
#define SYNCHRONISE()                                    \
  __builtin_amdgcn_fence(__ATOMIC_RELEASE, "workgroup"); \
  __builtin_amdgcn_s_barrier();                          \
  __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "workgroup")

unsigned id = __builtin_amdgcn_workitem_id_x();
first[id] = values[id];
SYNCHRONISE();
int value = first[255 - id];
SYNCHRONISE();
second[id] = value;
SYNCHRONISE();
values[id] = second[(id + 1) % 256];
