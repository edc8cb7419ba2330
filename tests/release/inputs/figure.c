#include <edgevp.h>

int main(void) {
  edgevp_report("answer", 42.5);
  return 0;
}
