// The error numbers that the runtime returns.
#pragma once

#define EINVAL 22
#define EALREADY 120
