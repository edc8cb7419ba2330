// What a host program can ask of Linux and not of a board that has no operating system. Each call
// says so and fails, so that a program which can do without it goes on.
#include <dlfcn.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>

#define WHY "the host program runs on a simulated board with no operating system"

static char* loader_error;

__attribute__((weak)) int system(const char* command) {
  if (command == NULL) {
    return 0;
  }
  fprintf(stderr, "system(\"%s\") is not possible: " WHY "; run the command beforehand\n", command);
  errno = ENOSYS;
  return -1;
}

__attribute__((weak)) void* dlopen(const char* path, int flags) {
  (void)flags;
  loader_error = "dlopen is not possible: " WHY "; link the code into the program";
  fprintf(stderr, "%s: %s\n", path != NULL ? path : "the program itself", loader_error);
  return NULL;
}

__attribute__((weak)) void* dlsym(void* library, const char* name) {
  (void)library;
  loader_error = "dlsym is not possible: " WHY;
  fprintf(stderr, "%s: %s\n", name, loader_error);
  return NULL;
}

__attribute__((weak)) int dlclose(void* library) {
  (void)library;
  return 0;
}

__attribute__((weak)) char* dlerror(void) {
  char* const error = loader_error;
  loader_error = NULL;
  return error;
}
