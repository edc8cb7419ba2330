#include <errno.h>

int __errno_of[PIM_MAX_TASKLETS];
