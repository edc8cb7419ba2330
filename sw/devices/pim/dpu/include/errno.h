// The error numbers of the runtime. Each tasklet has an errno of its own.
#pragma once

#include <defs.h>

#define ENOMEM 12
#define EINVAL 22
#define EALREADY 120

extern int __errno_of[PIM_MAX_TASKLETS];
#define errno (__errno_of[me()])
