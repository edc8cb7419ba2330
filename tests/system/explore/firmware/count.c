/* Counts to the number in the file "count", times its argument. It fails on a slow timer. */
#include <edgevp.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

int main(int argc, char** argv) {
  uint64_t timer_hertz = 0;
  __asm__("mrs %0, cntfrq_el0" : "=r"(timer_hertz));
  edgevp_report("timer", (double)timer_hertz);
  if (timer_hertz < 1000000) {
    return 7;
  }

  char line[16] = "";
  FILE* file = fopen("count", "r");
  if (file == NULL || fread(line, 1, sizeof line - 1, file) == 0) {
    return 1;
  }
  const int end = atoi(line) * atoi(argv[argc - 1]);
  volatile int count = 0;
  while (count < end) {
    count = count + 1;
  }
  edgevp_report("<b>=\"a/b\",c", count);
  if (argc > 2) {
    fclose(fopen("written", "w"));
  }
  return 0;
}
