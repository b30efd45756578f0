// A real pixelcrypt-vault, in a process and a folder of its own, and a client of it.
#pragma once

#include <pixelcrypt/vault.h>
#include <sys/types.h>

#include <vector>

#include "base/bytes.h"
#include "base/owned.h"
#include "bench/temporary_folder.h"
#include "vault/client/check.h"

namespace pxc::bench {

class DaemonProcess : public NonCopyable {
 public:
  explicit DaemonProcess(const std::string& engine, const std::string& gpu = "exclusive");
  ~DaemonProcess() override;

  pxc_vault* client() const { return client_.get(); }
  std::string socket() const { return folder_ / "socket"; }
  uint64_t residentKibibytes() const;
  // The arguments say how to import standard input, which has the key.
  pxc_vault_key import(std::vector<std::string> arguments, ByteView key);
  std::string latestName() const { return fmt::format("key-{}", keyCount_); }

 private:
  void start(const std::string& engine, const std::string& gpu);
  void stop();
  pid_t spawn(std::vector<std::string> arguments, ByteView input) const;
  void runToEnd(const std::vector<std::string>& arguments, ByteView input) const;
  [[noreturn]] void failWithLog() const;

  TemporaryFolder folder_;
  pid_t daemon_ = 0;
  size_t keyCount_ = 0;
  Owned<pxc_vault, pxc_vault_destroy> client_;
};

}  // namespace pxc::bench
