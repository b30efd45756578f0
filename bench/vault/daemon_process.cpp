#include "bench/vault/daemon_process.h"

#include <fcntl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <fstream>
#include <thread>

#include "base/host_crypto.h"
#include "bench/child.h"

namespace pxc::bench {

DaemonProcess::DaemonProcess(const std::string& engine, const std::string& gpu) {
  try {
    start(engine, gpu);
  } catch (...) {
    stop();
    throw;
  }
}

DaemonProcess::~DaemonProcess() { stop(); }

void DaemonProcess::start(const std::string& engine, const std::string& gpu) {
  Digest random;
  fillRandom(random);
  const std::string passphrase = toHex(random);
  const std::string store = folder_ / "store";
  const std::string path = socket();
  runToEnd({"init", "--store", store, "--passphrase-file", "-"}, viewOf(passphrase));
  daemon_ = spawn({"serve", "--store", store, "--passphrase-file", "-", "--socket", path, "--engine", engine,
                   "--gpu", gpu, "--audit-log", folder_ / "audit"},
                  viewOf(passphrase));

  const pxc_vault_options options{sizeof options, path.c_str()};
  pxc_vault* client = nullptr;
  checkVault(pxc_vault_create(&options, &client));
  client_.reset(client);
  const auto ignore = [](const pxc_vault_key_info* /*key*/, void* /*context*/) {};
  while (pxc_vault_list(client, ignore, nullptr) != PXC_OK) {
    if (waitpid(daemon_, nullptr, WNOHANG) != 0) {
      daemon_ = 0;
      failWithLog();
    }
    std::this_thread::sleep_for(std::chrono::milliseconds(20));
  }
}

void DaemonProcess::stop() {
  if (daemon_ != 0 && kill(daemon_, SIGTERM) == 0) waitpid(daemon_, nullptr, 0);
}

pxc_vault_key DaemonProcess::import(std::vector<std::string> arguments, ByteView key) {
  ++keyCount_;
  const std::string name = latestName();
  arguments.insert(arguments.begin(), {"import", "--socket", socket(), "--name", name});
  runToEnd(arguments, key);
  pxc_vault_key_info info{sizeof info};
  checkVault(pxc_vault_find(client(), name.c_str(), &info));
  return info.key;
}

// The input must fit in a pipe's buffer.
pid_t DaemonProcess::spawn(std::vector<std::string> arguments, ByteView input) const {
  arguments.insert(arguments.begin(), siblingProgram("pixelcrypt-vault"));
  std::array<int, 2> ends{};
  if (pipe2(ends.data(), O_CLOEXEC) != 0) failSystem("make", "a pipe");
  const File reading(ends[0], "a pipe");
  File(ends[1], "a pipe").write(input);
  const File log(open((folder_ / "log").c_str(), O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0600), "the log");
  return spawnChild(std::move(arguments), reading, log, log);
}

void DaemonProcess::runToEnd(const std::vector<std::string>& arguments, ByteView input) const {
  if (!awaitChild(spawn(arguments, input))) failWithLog();
}

uint64_t DaemonProcess::residentKibibytes() const {
  std::ifstream counts(fmt::format("/proc/{}/statm", daemon_));
  uint64_t pages = 0;
  if (!(counts >> pages >> pages)) fail(PXC_ERROR_IO, "cannot read how much memory the daemon has");
  return pages * sysconf(_SC_PAGESIZE) / kKiB;
}

void DaemonProcess::failWithLog() const {
  std::ifstream log(folder_ / "log");
  std::string last = "pixelcrypt-vault failed";
  for (std::string line; std::getline(log, line);) last = line;
  throw Error(PXC_ERROR_UNAVAILABLE, last);
}

}  // namespace pxc::bench
