#include <fmt/chrono.h>
#include <fmt/ranges.h>
#include <grp.h>
#include <openssl/pem.h>
#include <pwd.h>
#include <unistd.h>

#include <sstream>

#include "age/recipient.h"
#include "apps/common/json.h"
#include "apps/common/terminal.h"
#include "apps/pixelcrypt-vault/commands.h"
#include "base/host_crypto.h"
#include "vault/client/identity.h"
#include "vault/client/reference.h"
#include "vault/protocol/key_types.h"
#include "vault/protocol/text.h"

namespace pxc::vault {
namespace {

using app::Json;

void printJson(const Json& json) { fmt::print("{}", app::textOf(json)); }

void printPem(const char* label, ByteView der) {
  if (PEM_write(stdout, label, "", der.data(), std::ssize(der)) <= 0) failSystem("write", "standard output");
}

KeyDescription keyPairNamed(Control& vault, const std::string& name) {
  KeyDescription key = vault.find(name);
  if (key.publicKey.empty())
    fail(PXC_ERROR_UNSUPPORTED, "'{}' is a symmetric key, {}, which has no public half", name,
         typeNameOf(key));
  return key;
}

std::string isoTime(uint64_t seconds) {
  return fmt::format("{:%Y-%m-%dT%H:%M:%S}Z", fmt::gmtime(static_cast<time_t>(seconds)));
}

std::vector<std::string> useNames(uint32_t uses) {
  std::vector<std::string> names;
  for (const auto& [use, name] : {std::pair(kUseSign, "sign"), std::pair(kUseEncrypt, "encrypt"),
                                  std::pair(kUseDecrypt, "decrypt"), std::pair(kUseDerive, "derive")}) {
    if ((uses & use) != 0) names.emplace_back(name);
  }
  return names;
}

std::string userLabel(uint32_t id) {
  const passwd* user = getpwuid(id);  // NOLINT(concurrency-mt-unsafe): there is no other thread
  return user != nullptr ? user->pw_name : std::to_string(id);
}

std::string groupLabel(uint32_t id) {
  const group* found = getgrgid(id);  // NOLINT(concurrency-mt-unsafe): there is no other thread
  return found != nullptr ? found->gr_name : std::to_string(id);
}

std::string grantsOf(const KeyDescription& key) {
  std::vector<std::string> grants;
  grants.reserve(key.users.size() + key.groups.size());
  for (const uint32_t id : key.users) grants.push_back("user:" + userLabel(id));
  for (const uint32_t id : key.groups) grants.push_back("group:" + groupLabel(id));
  return grants.empty() ? "-" : fmt::format("{}", fmt::join(grants, ","));
}

// Returns the name in the form that --name takes.
std::string nameToUse(const KeyDescription& key) {
  if (key.owner == geteuid() || key.owner == 0) return key.name;
  return app::printable(userLabel(key.owner)) + kOwnerSeparator + key.name;
}

void printKeyTable(const std::vector<KeyDescription>& keys) {
  using Row = std::array<std::string, 6>;
  std::vector<Row> rows = {{"NAME", "TYPE", "USES", "CREATED", "OWNER", "GRANTS"}};
  for (const KeyDescription& key : keys) {
    rows.push_back({nameToUse(key), typeNameOf(key), fmt::format("{}", fmt::join(useNames(key.uses), ",")),
                    isoTime(key.created), app::printable(userLabel(key.owner)),
                    app::printable(grantsOf(key))});
  }
  std::array<size_t, 5> widths{};
  for (const Row& row : rows) {
    for (size_t i = 0; i < widths.size(); ++i) widths[i] = std::max(widths[i], row[i].size());
  }
  for (const Row& row : rows) {
    for (size_t i = 0; i < widths.size(); ++i) fmt::print("{:{}}  ", row[i], widths[i]);
    fmt::print("{}\n", row.back());
  }
}

}  // namespace

std::string typeNameOf(const KeyDescription& key) {
  const KeyTypeInfo& type = keyType(key.type);
  return type.hasSeveralSizes ? fmt::format("{}-{}", type.name, key.bits) : type.name;
}

void publicCommand(Control& vault, const CommandOptions& options) {
  const KeyDescription key = keyPairNamed(vault, options.name);
  if (key.type != PXC_VAULT_X25519) return printPem("PUBLIC KEY", key.publicKey);
  fmt::print("{}\n", age::textOf(recipientOf(key)));
}

void referenceCommand(Control& vault, const CommandOptions& options) {
  const KeyDescription key = keyPairNamed(vault, options.name);
  const Digest hash = sha256(key.publicKey);
  printPem(kReferenceLabel, encodeReference({key.name, {hash.begin(), hash.end()}}));
}

void listCommand(Control& vault, const CommandOptions& options) {
  const std::vector<KeyDescription> keys = vault.list();
  if (!options.json) return printKeyTable(keys);
  Json list = Json::array();
  for (const KeyDescription& key : keys) {
    list.push_back({{"name", key.name},
                    {"id", fmt::format("{:016x}", key.id)},
                    {"type", typeNameOf(key)},
                    {"bits", key.bits},
                    {"uses", useNames(key.uses)},
                    {"created", isoTime(key.created)},
                    {"owner", key.owner},
                    {"users", key.users},
                    {"groups", key.groups}});
  }
  printJson(list);
}

void statusCommand(Control& vault, const CommandOptions& options) {
  const DaemonStatus status = vault.status();
  const Json fields = {
      {"engine", status.engine}, {"device", status.device},           {"started", isoTime(status.started)},
      {"keys", status.keys},     {"connections", status.connections}, {"shielded", status.shielded}};
  if (options.json) return printJson(fields);
  for (const auto& field : fields.items()) {
    const Json& value = field.value();
    fmt::print("{:13}{}\n", field.key(),
               value.is_string() ? app::printable(value.get<std::string>()) : value.dump());
  }
}

void metricsCommand(Control& vault, const CommandOptions& /*options*/) {
  std::istringstream text(vault.metrics());
  for (std::string line; std::getline(text, line);) fmt::print("{}\n", app::printable(line));
}

}  // namespace pxc::vault
