// Preloaded into the server: no flush returns while the file that HUNG_DISK_FILE names exists.
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

static int flush(long call, int descriptor) {
  const char* file = getenv("HUNG_DISK_FILE");  // NOLINT(concurrency-mt-unsafe): nothing sets one
  while (file != NULL && access(file, F_OK) == 0) usleep(20000);
  return (int)syscall(call, descriptor);
}

int fsync(int fd) {
  return flush(SYS_fsync, fd);
}

int fdatasync(int fildes) {
  return flush(SYS_fdatasync, fildes);
}
