// Both the host's and the device's compile warn of the variable.
#include "group.h"

__global__ void forgetful(int *values) {
  int unused;
  values[work_item()] = group_sum(1);
}
