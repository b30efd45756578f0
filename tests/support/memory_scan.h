// Searches another process's memory for secrets.
#pragma once

#include <set>

#include "tests/support/sandbox.h"

namespace pxc::test {

using Findings = std::set<std::string>;

class Needles {
 public:
  // Also adds the key with each word's bytes reversed, as code that works in big-endian words would hold it.
  void addKey(const char* kind, ByteView key);
  void add(const char* kind, ByteView bytes);
  void search(ByteView memory, Findings& findings) const;

 private:
  std::vector<std::vector<std::pair<const char*, Bytes>>> byStart_{65536};
};

// Adds the round keys of an AES-128 key.
void addRoundKeys(Needles& needles, Bytes key);
void addPixels(Needles& needles, const reference::Rgb& picture);

// Searches every readable mapping whose line in /proc/PID/maps contains `only`, whether or not a core dump
// would hold it. Skips the suite if this user may not read the process's memory.
Findings scan(pid_t process, const Needles& needles, std::string_view only = "");

// Starts the command, waits for it to say "paused", and lists the kinds of needle in its memory.
std::string scanPaused(const Sandbox& sandbox, const std::string& command, const Needles& needles);

}  // namespace pxc::test
