// The C library was built for a `long` of 32 bits, and returns a small structure in registers.
// These take the place of its functions that would show either.
#include <attributes.h>
#include <math.h>
#include <stdlib.h>

__weak long labs(long value) {
  return value < 0 ? -value : value;
}

__weak div_t div(int dividend, int divisor) {
  return (div_t){dividend / divisor, dividend % divisor};
}

__weak ldiv_t ldiv(long dividend, long divisor) {
  return (ldiv_t){dividend / divisor, dividend % divisor};
}

__weak long strtol(const char* text, char** end, int base) {
  return strtoll(text, end, base);
}

__weak unsigned long strtoul(const char* text, char** end, int base) {
  return strtoull(text, end, base);
}

__weak long atol(const char* text) {
  return strtoll(text, NULL, 10);
}

__weak long lround(double value) {
  return llround(value);
}

__weak long lroundf(float value) {
  return llroundf(value);
}

__weak long lrint(double value) {
  return llrint(value);
}

__weak long lrintf(float value) {
  return llrintf(value);
}
