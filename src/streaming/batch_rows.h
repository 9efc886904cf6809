#pragma once

#include <atomic>
#include <cstdint>
#include <memory>

#include "streaming/input.h"
#include "streaming/transformation.h"

namespace bayou::streaming {

// One input's rows in a micro-batch, as a view that counts them while they are read.
class BatchRows {
 public:
  BatchRows(const Input& input, const Slice& slice);

  const ViewPtr& view() const { return view_; }
  // The most rows that one scan has read.
  int64_t count() const { return *count_; }

 private:
  std::shared_ptr<std::atomic<int64_t>> count_;
  ViewPtr view_;
};

}  // namespace bayou::streaming
