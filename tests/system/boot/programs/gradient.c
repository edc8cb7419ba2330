/* A Linux program that has the gradient block work through one batch, by way of /dev/mem. */

#include <endian.h>
#include <fcntl.h>
#include <stdint.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/mount.h>
#include <sys/stat.h>
#include <termios.h>
#include <unistd.h>

enum { kBatch = 32, kInputs = 7, kOutputs = 2, kRows = 2 * kOutputs + kInputs };

/* Maps one of the windows that the device tree gives a device. */
static volatile void* map(const char* device, int window, uint64_t* address) {
  char path[100];
  uint64_t windows[2][2];
  snprintf(path, sizeof path, "/sys/firmware/devicetree/base/%s/reg", device);
  if (read(open(path, O_RDONLY), windows, sizeof windows) != sizeof windows) {
    perror(path);
  }
  *address = be64toh(windows[window][0]);
  return mmap(NULL, be64toh(windows[window][1]), PROT_READ | PROT_WRITE, MAP_SHARED,
              open("/dev/mem", O_RDWR | O_SYNC), *address);
}

int main(void) {
  mkdir("/sys", 0755);
  mount("none", "/sys", "sysfs", 0, NULL);
  mount("none", "/dev", "devtmpfs", 0, NULL);

  uint64_t address;
  volatile uint32_t* dma = map("dma@c100000", 0, &address);
  volatile uint32_t* block = map("gradient@c110000", 0, &address);
  volatile float* packet = map("gradient@c110000", 1, &address);
  /* Predictions of 3, targets of 1 and features of 5. */
  for (int word = 0; word < kRows * kBatch; ++word) {
    const int row = word / kBatch;
    packet[word] = row < kOutputs ? 3 : row < 2 * kOutputs ? 1 : 5;
  }
  __sync_synchronize();
  dma[0x00 / 4] = 1;
  dma[0x18 / 4] = address;
  dma[0x28 / 4] = kRows * kBatch * sizeof(float);

  volatile uint32_t* results = block + 0x10 / 4;
  while (results[2 * kOutputs * (kInputs + 1) - 1] == 0) {
    usleep(10);
  }
  printf("bias %g, weight %g\n", *(volatile float*)&results[0], *(volatile float*)&results[2]);
  tcdrain(STDOUT_FILENO);
  return 0;
}
