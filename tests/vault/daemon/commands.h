// A running vault, with what the tests of its commands share.
#pragma once

#include <nlohmann/json.hpp>
#include <sstream>

#include "tests/support/vault/running_vault.h"

namespace pxc::test {

using Json = nlohmann::json;

struct VaultCommands : RunningVault {
  static std::string serve(std::string_view store = "store", std::string_view socket = "vault.sock") {
    return fmt::format("pixelcrypt-vault serve --engine software --passphrase-file - --store {} --socket {}",
                       store, socket);
  }

  std::unique_ptr<Process> startUntilReady(const std::string& command) const {
    auto process = start(command);
    REQUIRE_MESSAGE(eventually([&] { return process->output().find("ready at") != std::string::npos; }),
                    process->output());
    return process;
  }

  std::vector<Json> auditEvents(std::string_view event, const std::string& file = "audit.log") const {
    const Bytes log = read(file);
    std::istringstream lines(std::string(log.begin(), log.end()));
    std::vector<Json> events;
    for (std::string line; std::getline(lines, line);) {
      if (Json parsed = Json::parse(line); parsed.at("event") == event) events.push_back(std::move(parsed));
    }
    return events;
  }
};

}  // namespace pxc::test
