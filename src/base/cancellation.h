#pragma once

#include "base/workers.h"

namespace bayou {

// Says whose work a thread is doing, so that a long wait far below can end when that is cancelled.
class CancellationScope {
 public:
  explicit CancellationScope(const Workers& workers);
  CancellationScope(const CancellationScope&) = delete;
  CancellationScope& operator=(const CancellationScope&) = delete;
  ~CancellationScope();

  // Throws OPERATION_CANCELED if the workers of any of this thread's scopes are cancelled.
  static void Check();

 private:
  const Workers& workers_;
  const CancellationScope* const outer_;
};

}  // namespace bayou
