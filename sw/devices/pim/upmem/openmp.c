// The board has one core, so a host program's OpenMP regions run as a team of one.
#include <sys/time.h>

int omp_get_thread_num(void) {
  return 0;
}

int omp_get_num_threads(void) {
  return 1;
}

int omp_get_max_threads(void) {
  return 1;
}

void omp_set_num_threads(int threads) {
  (void)threads;
}

int omp_get_num_procs(void) {
  return 1;
}

void omp_set_dynamic(int is_dynamic) {
  (void)is_dynamic;
}

double omp_get_wtime(void) {
  struct timeval now;
  gettimeofday(&now, 0);
  return now.tv_sec + now.tv_usec * 1e-6;
}
