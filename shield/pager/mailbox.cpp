#include "shield/pager/mailbox.h"

#include "shield/pager/stop.h"

namespace pxc::shield {

Range Mailbox::triggerPages() {
  return Range::around(startOf(Arena::TriggerPages), uintptr_t{32} * kPageSize);
}

void Mailbox::start(const Userfault& userfault) {
  if (lastTrigger_ == 0) extend(Arena::TriggerPages, 0, triggerPages().size());
  lastTrigger_ = triggerPages().begin;
  isFrozen_ = 0;
  discard(triggerPages());
  must(userfault.registerRange(triggerPages()), "register memory with userfaultfd");
}

uintptr_t Mailbox::nextTrigger() {
  lastTrigger_ += kPageSize;
  if (lastTrigger_ != triggerPages().end) return lastTrigger_;
  discard(triggerPages());
  return lastTrigger_ = triggerPages().begin;
}

long Mailbox::ask(const Request& request) {
  request_ = request;
  if (request.command == Command::FreezeForFork) isFrozen_ = 1;
  // A trigger page does not fault if something else, such as a debugger, has touched it. The next one is then
  // tried.
  do {
    const uintptr_t trigger = nextTrigger();
    pendingTrigger_ = trigger;
    [[maybe_unused]] const char touched = *pointerAt<volatile char>(trigger);
  } while (pendingTrigger_ != 0);
  return result_;
}

void Mailbox::answer(long result) {
  result_ = result;
  pendingTrigger_ = 0;
}

void Mailbox::thaw() {
  isFrozen_ = 0;
  wakeOne(&isFrozen_);
}

bool Mailbox::awaitThaw(Time timeout) const {
  sleepWhile(&isFrozen_, 1, timeout);
  return isFrozen_ == 0;
}

}  // namespace pxc::shield
