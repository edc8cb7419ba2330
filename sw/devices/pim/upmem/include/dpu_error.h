// Programs for the UPMEM SDK include this; all of it is in dpu.h.
#pragma once

#include <dpu.h>
