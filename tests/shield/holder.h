// A running marker-holder, as it looks from outside.
#pragma once

#include "shield/pager/arenas.h"
#include "tests/shield/shielding_vault.h"

namespace pxc::test {

// In every mapping, whatever its protection. Reading /proc/PID/mem brings no page back. Skips the suite if
// that may not be read.
size_t countMarkedPages(pid_t process);
size_t countPagesWith(pid_t process, ByteView wanted);

class Holder : public NonCopyable {
 public:
  // Returns once the memory is filled.
  Holder(const Sandbox& sandbox, const std::string& command);

  pid_t id() const { return process_->id(); }
  pid_t pager() const;
  size_t markedPages() const { return countMarkedPages(id()); }
  // Sends the signal, and gives what it says in answer.
  std::string order(
      int signal, const std::function<void()>& meanwhile = [] {}) const;
  // Without a warning of thrashing, which depends on the machine's speed.
  std::string output() const;
  Outcome wait() { return process_->wait(); }

  Bytes read(shield::District district, size_t size) const;
  void write(shield::District district, ByteView bytes) const;

 private:
  uint64_t startOf(shield::District district) const;

  std::unique_ptr<Process> process_;
};

}  // namespace pxc::test
