// Kernels for the UPMEM SDK include this; all of it is in defs.h.
#pragma once

#include <defs.h>
