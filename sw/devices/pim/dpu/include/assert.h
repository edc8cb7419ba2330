// A failed assertion stops the bank with a fault. As the standard asks, there is no include guard.
#include <bank_instructions.h>

#undef assert
#ifdef NDEBUG
#define assert(condition) ((void)0)
#else
#define assert(condition) \
  ((condition) ? (void)0 : __bank_fault(PIM_FAULT_ASSERT, (uintptr_t) #condition, __LINE__))
#endif

#define static_assert _Static_assert
