// Preloaded into the server: no flush returns while the file that HUNG_DISK_FILE names exists.
// While that of SLOW_DISK_FILE does, each flush takes 0.3 s, and adds a byte to it.
#include <fcntl.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

static void dawdle(void) {
  const char* file = getenv("SLOW_DISK_FILE");  // NOLINT(concurrency-mt-unsafe): nothing sets one
  const int tally = file == NULL ? -1 : open(file, O_WRONLY | O_APPEND | O_CLOEXEC);
  if (tally < 0) return;
  if (write(tally, ".", 1) == 1) usleep(300000);
  close(tally);
}

static int flush(long call, int descriptor) {
  const char* file = getenv("HUNG_DISK_FILE");  // NOLINT(concurrency-mt-unsafe): nothing sets one
  while (file != NULL && access(file, F_OK) == 0) usleep(20000);
  dawdle();
  return (int)syscall(call, descriptor);
}

int fsync(int fd) {
  return flush(SYS_fsync, fd);
}

int fdatasync(int fildes) {
  return flush(SYS_fdatasync, fildes);
}
