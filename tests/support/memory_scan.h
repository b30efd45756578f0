// Searches another process's memory for secrets.
#pragma once

#include <set>

#include "tests/support/sandbox.h"

namespace pxc::test {

using Findings = std::set<std::string>;

class Needles {
 public:
  // Also with each word's bytes reversed, as code that works in big-endian words would hold it.
  void addKey(const char* kind, ByteView key);
  void add(const char* kind, ByteView bytes);
  void search(ByteView memory, Findings& findings) const;

 private:
  std::vector<std::vector<std::pair<const char*, Bytes>>> byStart_{65536};
};

// Of AES-128.
void addRoundKeys(Needles& needles, Bytes key);
void addPixels(Needles& needles, const reference::Rgb& picture);

// Every mapping that the process can read, whether or not a core dump would hold it, with this in its
// description. Skips the suite if this user may not read them.
Findings scan(pid_t process, const Needles& needles, std::string_view only = "");

// Starts the command, waits for it to say "paused", and lists the kinds of needle in its memory.
std::string scanPaused(const Sandbox& sandbox, const std::string& command, const Needles& needles);

}  // namespace pxc::test
