// The control for the memory scan: a player that decrypts and decodes on the CPU, and then pauses.
#include <unistd.h>

#include <iostream>

#include "base/key_file/key_file.h"
#include "tests/support/video/host_opening.h"

int main(int argc, char** argv) try {
  if (argc != 3) return 2;
  const pxc::KeyFile keys = pxc::KeyFile::read(argv[2]);
  const pxc::test::HostOpening opening(argv[1], keys.keys()[0].secret);
  std::cerr << "paused\n";
  return pause();
} catch (const std::exception& error) {
  std::cerr << error.what() << "\n";
  return 1;
}
