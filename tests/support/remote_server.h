// pixelcrypt-remote, serving a test's display on loopback.
#pragma once

#include "tests/support/desktop.h"

namespace pxc::test {

struct RemoteServer {
  explicit RemoteServer(const Desktop& desktop, const std::string& listen = "127.0.0.1:0",
                        const std::string& options = "", const std::string& keys = "--key key")
      : process(desktop.start(desktop.display + "exec pixelcrypt-remote serve --display $DISPLAY " + keys +
                              " --listen " + listen + " " + options)) {
    REQUIRE(eventually([&] { return process->output().find("sharing") != std::string::npos; }));
    const std::string line = process->output();
    const size_t start = line.find("127.0.0.1:");
    address = line.substr(start, line.find('\n', start) - start);
  }

  std::unique_ptr<Process> process;
  std::string address;
};

}  // namespace pxc::test
