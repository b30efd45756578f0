#include "shield/pager/page_table.h"

namespace pxc::shield {

PageTable::Branch* PageTable::branchFrom(uintptr_t page) const {
  return std::ranges::lower_bound(directory_, page - page % kLeafSpan, {}, &Branch::start);
}

bool PageTable::holds(const Branch* branch, uintptr_t page) const {
  return branch != directory_.end() && branch->start <= page;
}

PageRecord& PageTable::recordIn(const Branch& branch, uintptr_t page) const {
  return leaves_[branch.leaf][page % kLeafSpan / kPageSize];
}

PageRecord* PageTable::find(uintptr_t page) const {
  const Branch* branch = branchFrom(page);
  if (!holds(branch, page)) return nullptr;
  PageRecord& record = recordIn(*branch, page);
  return record.state != PageState::Untouched ? &record : nullptr;
}

PageState PageTable::stateOf(uintptr_t page) const {
  const PageRecord* record = find(page);
  return record != nullptr ? record->state : PageState::Untouched;
}

PageRecord& PageTable::insert(uintptr_t page, const PageRecord& record) {
  Branch* branch = branchFrom(page);
  if (!holds(branch, page)) {
    if (freeLeaves_.empty()) {
      freeLeaves_.grow() = static_cast<uint32_t>(leaves_.size());
      leaves_.grow();
    }
    directory_.insert(branch, {page - page % kLeafSpan, freeLeaves_.pop(), 0});
  }
  PageRecord& place = recordIn(*branch, page);
  if (place.state == PageState::Untouched) {
    ++branch->touched;
    ++size_;
  }
  return place = record;
}

void PageTable::erase(uintptr_t page) {
  Branch* branch = branchFrom(page);
  recordIn(*branch, page) = {};
  --size_;
  if (--branch->touched != 0) return;
  freeLeaves_.grow() = branch->leaf;
  directory_.erase(branch, branch + 1);
}

uintptr_t PageTable::firstIn(Range range) const {
  for (const Branch* branch = branchFrom(range.begin);
       branch != directory_.end() && branch->start < range.end; ++branch) {
    const uintptr_t end = std::min(range.end, branch->start + kLeafSpan);
    for (uintptr_t page = std::max(range.begin, branch->start); page < end; page += kPageSize) {
      if (recordIn(*branch, page).state != PageState::Untouched) return page;
    }
  }
  return range.end;
}

}  // namespace pxc::shield
