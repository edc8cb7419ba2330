// Does what its first argument says, so that one build serves every test of `edgevp run`.
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

__attribute__((noinline)) static void store_to_nowhere(void) {
  *(volatile int*)0x30000000 = 1;
}

static void print_dots_until_a_key(void) {
  volatile unsigned* const uart = (unsigned*)0x09000000;
  enum { kData = 0, kFlags = 6, kReceiveEmpty = 16 };
  while ((uart[kFlags] & kReceiveEmpty) != 0) {
    uart[kData] = '.';
    for (volatile unsigned count = 0; count < 1000000; ++count) {
    }
  }
  uart[kData] = uart[kData];
}

int main(int argc, char** argv) {
  const char* const action = argc > 1 ? argv[1] : "";
  if (strcmp(action, "exit") == 0) {
    printf("%d arguments, the last is %s\n", argc, argv[argc - 1]);
    return atoi(argv[2]);
  }
  if (strcmp(action, "print") == 0) {
    puts((const char*)strtoul(argv[2], NULL, 0));
  } else if (strcmp(action, "crash") == 0) {
    store_to_nowhere();
  } else if (strcmp(action, "call") == 0) {
    ((void (*)(void))strtoul(argv[2], NULL, 0))();
  } else if (strcmp(action, "poll") == 0) {
    print_dots_until_a_key();
  } else if (strcmp(action, "both") == 0) {
    puts("a result");
    fputs("a complaint\n", stderr);
  } else if (strcmp(action, "chatter") == 0) {
    for (;;) {
      puts("more");
    }
  } else if (strcmp(action, "watch") == 0) {
    for (const volatile unsigned* device = (unsigned*)strtoul(argv[2], NULL, 0);; (void)*device) {
    }
  } else if (strcmp(action, "sleep") == 0) {
    __asm__ volatile("wfi");
  } else {
    for (volatile unsigned count = 0;; ++count) {
    }
  }
  return 0;
}
