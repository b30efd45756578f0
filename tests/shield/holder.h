// Inspects a running marker-holder from outside.
#pragma once

#include "shield/pager/arenas.h"
#include "tests/shield/shielding_vault.h"

namespace pxc::test {

// These search every mapping, whatever its protection. Reading /proc/PID/mem does not fault any page back in.
// They skip the suite if that file cannot be read.
size_t countMarkedPages(pid_t process);
size_t countPagesWith(pid_t process, ByteView wanted);

class Holder : public NonCopyable {
 public:
  // Returns once the memory is filled.
  Holder(const Sandbox& sandbox, const std::string& command);

  pid_t id() const { return process_->id(); }
  pid_t pager() const;
  size_t markedPages() const { return countMarkedPages(id()); }
  // Sends the signal, and returns the line that the holder prints in reply.
  std::string sendSignal(
      int signal, const std::function<void()>& meanwhile = [] {}) const;
  // Returns the output without any thrashing warning, which depends on the machine's speed.
  std::string output() const;
  Outcome wait() { return process_->wait(); }

  Bytes read(shield::Arena arena, size_t size) const;
  void write(shield::Arena arena, ByteView bytes) const;

 private:
  uint64_t startOf(shield::Arena arena) const;

  std::unique_ptr<Process> process_;
};

}  // namespace pxc::test
