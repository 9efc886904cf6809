#include "base/cancellation.h"

#include <utility>

namespace bayou {
namespace {

thread_local const CancellationScope* innermost = nullptr;

}  // namespace

CancellationScope::CancellationScope(const Workers& workers)
    : workers_(workers), outer_(std::exchange(innermost, this)) {}

CancellationScope::~CancellationScope() { innermost = outer_; }

void CancellationScope::Check() {
  for (const CancellationScope* scope = innermost; scope != nullptr; scope = scope->outer_) {
    scope->workers_.CheckCancelled();
  }
}

}  // namespace bayou
