#define KERNEL kernel
#define DEVICE
#define GLOBAL global
#define SHARED local
#include "mixed.h"
