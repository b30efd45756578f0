#include "vault/daemon/key_manager.h"

#include <unistd.h>

#include <algorithm>
#include <ctime>

#include "vault/algorithms/algorithm.h"
#include "vault/algorithms/name.h"
#include "vault/daemon/object_change.h"

namespace pxc::vault {
namespace {

KeyBinding bindingToGenerate(const RequestArguments& arguments) {
  const Algorithm& algorithm = algorithmOf(arguments.type);
  const std::optional<KeyBinding> binding = algorithm.generateInEngine != nullptr
                                                ? algorithm.binding({arguments.type, arguments.bits}, 0)
                                                : std::nullopt;
  if (!binding) fail(PXC_ERROR_UNSUPPORTED, "the engine does not generate RSA keys");
  return *binding;
}

std::shared_ptr<const KeyEntry> withGrantChanged(const KeyEntry& key, Operation operation,
                                                 const RequestArguments& arguments) {
  auto changed = std::make_shared<KeyEntry>(key);
  const bool toUser = arguments.grantee == Grantee::User;
  std::vector<uint32_t>& ids = toUser ? changed->record.users : changed->record.groups;
  const bool had = std::erase(ids, arguments.granteeId) != 0;
  if (operation == Operation::Grant) {
    ids.insert(std::ranges::upper_bound(ids, arguments.granteeId), arguments.granteeId);
  } else if (!had) {
    fail(PXC_ERROR_STATE, "key '{}' has no grant to {} {}; 'pixelcrypt-vault list' shows its grants",
         arguments.name, toUser ? "user" : "group", arguments.granteeId);
  }
  return changed;
}

const KeyEntry& keyToChange(const KeyTable& table, const Peer& peer, Operation operation,
                            const RequestArguments& arguments) {
  // The daemon's user could remove the whole store, and must be able to free a name or space in it.
  const bool deletesAny = operation == Operation::Delete && peer.user == geteuid();
  const KeyEntry& key = table.resolve(peer, arguments.name, arguments.owner, deletesAny);
  if (deletesAny) return key;
  const bool declines = operation == Operation::Revoke && arguments.grantee == Grantee::User &&
                        arguments.granteeId == peer.user;
  if (key.record.owner != peer.user && !declines)
    fail(PXC_ERROR_DENIED, "only its owner, user {}, may change key '{}'", key.record.owner, key.record.name);
  return key;
}

bool changesStore(Operation operation) { return operation <= Operation::WriteObjects; }

std::string changeFields(Operation operation, const RequestArguments& arguments, const KeyEntry& key) {
  std::string fields = fmt::format(R"(,"key":"{}","id":"{:016x}")", key.record.name, key.record.id());
  if (operation == Operation::Grant || operation == Operation::Revoke)
    fields += fmt::format(R"(,"{}":{})", arguments.grantee == Grantee::User ? "user" : "group",
                          arguments.granteeId);
  return fields;
}

}  // namespace

KeyManager::KeyManager(Service& service, Store& store, uint32_t slot, bool isReadOnly)
    : service_(service),
      store_(store),
      isReadOnly_(isReadOnly),
      number_(slot),
      slot_(service.engine.slot(slot)),
      tally_(service.audit.newTally()) {
  StoreContents contents = store.load(sealJobOn(service.engine, slot));
  KeyTable::Keys keys;
  for (KeyRecord& record : contents.records) {
    KeyProperties properties = keyPropertiesOf(record.type, record.wrapped.binding, record.publicKey);
    keys.push_back(
        std::make_shared<KeyEntry>(KeyEntry{std::move(record), std::move(properties), freeIndex()}));
  }
  load(keys);
  KeyTable::Objects objects;
  for (const StoredObject& object : contents.objects)
    objects[object.name()] = std::make_shared<StoredObject>(object);
  service.keys.set(std::make_shared<KeyTable>(std::move(keys), std::move(objects)));
}

KeyItem& KeyManager::keyItem(uint32_t position) {
  const auto offset = static_cast<uint32_t>(position * sizeof(KeyItem));
  slot_.items[position] = {0, offset, sizeof(KeyItem), ItemStatus::Pending};
  return *new (slot_.data + offset) KeyItem{};
}

void KeyManager::runOneItem(VaultOperation operation) {
  service_.engine.run(number_, operation, 1);
  if (slot_.items[0].status != ItemStatus::Done)
    fail(PXC_ERROR_FORMAT, "the engine refused the key, with status {}",
         static_cast<uint32_t>(slot_.items[0].status));
}

std::shared_ptr<const uint32_t> KeyManager::freeIndex() {
  for (size_t tried = 0; tried < indices_.size(); ++tried) {
    const uint32_t candidate = std::exchange(nextIndex_, (nextIndex_ + 1) % kSealIndex);
    if (!indices_[candidate].expired()) continue;
    auto index = std::make_shared<const uint32_t>(candidate);
    indices_[candidate] = index;
    return index;
  }
  fail(PXC_ERROR_LIMIT, "the engine is still using the indices of deleted keys; try again");
}

void KeyManager::load(std::span<const std::shared_ptr<const KeyEntry>> keys) {
  const size_t limit =
      std::min<size_t>(service_.engine.itemsPerJob(VaultOperation::Load), kSlotDataSize / sizeof(KeyItem));
  while (!keys.empty()) {
    const auto count = static_cast<uint32_t>(std::min(keys.size(), limit));
    for (uint32_t i = 0; i < count; ++i) {
      keyItem(i).key = keys[i]->record.wrapped;
      slot_.items[i].key = *keys[i]->index;
    }
    service_.engine.run(number_, VaultOperation::Load, count);
    for (uint32_t i = 0; i < count; ++i) {
      if (slot_.items[i].status != ItemStatus::Done)
        fail(PXC_ERROR_AUTHENTICATION, "key '{}' is damaged; restore the store from a copy",
             keys[i]->record.name);
    }
    keys = keys.subspan(count);
  }
}

void KeyManager::checkCanCreate(const Change& change, const KeyTable& table) const {
  checkKeyName(change.arguments.name);
  if (change.arguments.owner)
    fail(PXC_ERROR_ARGUMENT, "a new key is its creator's; name it without an owner");
  if (table.withName(change.arguments.name) != nullptr)
    fail(PXC_ERROR_EXISTS, "there is a key '{}' already; choose another name, or delete it first",
         change.arguments.name);
  if (table.keys().size() >= kMaxKeys)
    fail(PXC_ERROR_LIMIT, "a store holds up to {} keys; delete one first", kMaxKeys);
  const uint32_t user = change.ticket.peer().user;
  const size_t owned =
      std::ranges::count(table.keys(), user, [](const auto& key) { return key->record.owner; });
  if (owned >= kMaxKeysPerUser && user != geteuid())
    fail(PXC_ERROR_LIMIT, "user {} has {} keys, which is the limit; delete one first", user, owned);
}

std::shared_ptr<const KeyEntry> KeyManager::create(Change& change, const KeyTable& table) {
  checkCanCreate(change, table);
  const RequestArguments& arguments = change.arguments;
  KeyRecord record{.name = arguments.name,
                   .type = arguments.type,
                   .owner = change.ticket.peer().user,
                   .created = static_cast<uint64_t>(std::time(nullptr)),
                   .publicKey = arguments.publicKey,
                   .isLocal = isGeneration(change.operation)};
  const bool isImport = !record.isLocal;
  const KeyBinding binding =
      withLabel(isImport ? arguments.binding : bindingToGenerate(arguments), arguments.name, arguments.type);
  KeyItem& item = keyItem(0);
  item.key.binding = binding;
  if (isImport) {
    keyPropertiesOf(arguments.type, binding, arguments.publicKey);
    const MutableBytes material = MutableBytes(change.ticket.slot().data).first(binding.size);
    copySecret(item.key.material, material);
    wipe(material);
  }
  runOneItem(isImport ? VaultOperation::Wrap : VaultOperation::Generate);
  record.wrapped = item.key;
  if (!isImport && keyType(arguments.type).hasPublicKey())
    record.publicKey = algorithmOf(arguments.type).encodePublicPoint(std::span(item.publicPoint));

  KeyProperties properties = keyPropertiesOf(record.type, binding, record.publicKey);
  KeyEntry entry{std::move(record), std::move(properties), freeIndex()};
  if (!changesStore(change.operation)) entry.session = change.ticket.connectionLife();
  std::shared_ptr<const KeyEntry> key = std::make_shared<KeyEntry>(std::move(entry));
  load({&key, 1});
  return key;
}

// The audit line is written before the store is replaced, so that no change is ever missing from the log.
void KeyManager::save(const KeyTable& table, const char* event, const std::string& fields) {
  bool mayBeLogged = false;
  try {
    store_.save(table.stored(), sealJobOn(service_.engine, number_), [&] {
      mayBeLogged = true;
      service_.audit.recordChange(event, fields);
    });
  } catch (const Error&) {
    if (mayBeLogged) service_.audit.record("refused", fmt::format(R"(,"change":"{}"{})", event, fields));
    throw;
  }
}

Bytes KeyManager::make(Change& change, const KeyTable& table) {
  const Peer& peer = change.ticket.peer();
  const Operation operation = change.operation;
  KeyTable::Keys keys = table.keys();
  KeyTable::Objects objects = table.objects();
  std::string fields = fmt::format(R"(,"uid":{},"pid":{})", peer.user, peer.process);
  Bytes answer;
  if (operation == Operation::WriteObjects) {
    fields += applyObjectChange(std::move(change.arguments.objects), peer.user, keys, objects);
  } else if (isImport(operation) || isGeneration(operation)) {
    const KeyEntry& key = *keys.emplace_back(create(change, table));
    appendDescription(answer, key.describedTo(peer));
    fields += changeFields(operation, change.arguments, key);
  } else {
    const KeyEntry& key = keyToChange(table, peer, operation, change.arguments);
    if (operation == Operation::DropSessionKey && !key.session) return {};
    std::erase_if(keys, [&](const auto& other) { return other.get() == &key; });
    if (operation == Operation::Grant || operation == Operation::Revoke) {
      keys.push_back(withGrantChanged(key, operation, change.arguments));
    } else {
      std::erase_if(objects, [&](const auto& object) { return object.second->key == key.record.id(); });
    }
    fields += changeFields(operation, change.arguments, key);
  }
  auto next = std::make_shared<const KeyTable>(std::move(keys), std::move(objects));
  if (changesStore(operation)) {
    save(*next, operationName(operation), fields);
    ++service_.metrics.changes;
  } else {
    service_.audit.recordChange(operationName(operation), fields);
  }
  service_.keys.set(std::move(next));
  return answer;
}

std::shared_ptr<const KeyTable> KeyManager::withoutLapsedKeys() {
  const std::shared_ptr<const KeyTable> table = service_.keys.get();
  KeyTable::Keys keys = table->keys();
  if (std::erase_if(keys, std::mem_fn(&KeyEntry::hasLapsed)) > 0)
    service_.keys.set(std::make_shared<KeyTable>(std::move(keys), table->objects()));
  return service_.keys.get();
}

void KeyManager::serve(Change& change) {
  const std::shared_ptr<const KeyTable> table = withoutLapsedKeys();
  const auto refuse = [&](const Error& error) {
    wipe({slot_.data, sizeof(KeyItem)});
    wipe(MutableBytes(change.ticket.slot().data).first(change.arguments.binding.size));
    service_.refuse(change.ticket, error, tally_, change.operation, table->withName(change.arguments.name));
  };
  try {
    if (const std::optional<Error> failure = service_.failure()) throw Error(*failure);
    // A client that has left has given up on its change.
    if (service_.scheduler.isStopping() || change.ticket.connection().isClosed)
      fail(PXC_ERROR_UNAVAILABLE,
           "the vault is stopping, and changed nothing; try again once it has restarted");
    if (isReadOnly_ && changesStore(change.operation))
      fail(PXC_ERROR_DENIED,
           "this vault serves its store read-only; make the change where the store is copied from");
    change.ticket.answerWith(make(change, *table));
  } catch (const Error& error) {
    refuse(error);
  } catch (const std::exception& error) {
    refuse({PXC_ERROR_INTERNAL, error.what()});
  }
}

void KeyManager::enqueue(Ticket ticket, Operation operation, RequestArguments arguments) {
  const std::lock_guard lock(mutex_);
  const uint32_t user = ticket.peer().user;
  queues_[user].push_back({std::move(ticket), operation, std::move(arguments)});
  queued_.notify_one();
}

void KeyManager::stop() {
  const std::lock_guard lock(mutex_);
  stopping_ = true;
  queued_.notify_one();
}

std::optional<KeyManager::Change> KeyManager::next() {
  std::unique_lock lock(mutex_);
  queued_.wait(lock, [&] { return stopping_ || !queues_.empty(); });
  if (queues_.empty()) return std::nullopt;
  auto queue = queues_.upper_bound(lastUser_);
  if (queue == queues_.end()) queue = queues_.begin();
  lastUser_ = queue->first;
  Change change = std::move(queue->second.front());
  queue->second.pop_front();
  if (queue->second.empty()) queues_.erase(queue);
  return change;
}

void KeyManager::run() {
  while (std::optional<Change> change = next()) serve(*change);
}

}  // namespace pxc::vault
