/* Preloaded, it tells a test the seeds that a program draws, in the file "seeds". It keeps no copy. */
#define _GNU_SOURCE /* NOLINT(bugprone-reserved-identifier): for syscall */
#include <fcntl.h>
#include <sys/random.h>
#include <sys/syscall.h>
#include <unistd.h>

ssize_t getrandom(void* buffer, size_t size, unsigned flags) { /* NOLINT(readability-inconsistent-*) */
  const ssize_t made = syscall(SYS_getrandom, buffer, size, flags);
  if (made != 32) return made;
  const int file = open("seeds", O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0600);
  if (write(file, buffer, size) != made) _exit(1);
  close(file);
  return made;
}
