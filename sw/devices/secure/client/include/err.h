/* BSD's error reports, which DarkneTZ's header includes and picolibc lacks. */
#pragma once

#ifdef __cplusplus
extern "C" {
#endif

__attribute__((noreturn, format(printf, 2, 3))) void err(int status, const char* format, ...);
__attribute__((noreturn, format(printf, 2, 3))) void errx(int status, const char* format, ...);

#ifdef __cplusplus
}
#endif
