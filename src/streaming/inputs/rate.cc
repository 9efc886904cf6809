#include <algorithm>

#include "base/calendar.h"
#include "base/error.h"
#include "engine/spooled_source.h"
#include "streaming/inputs/inputs.h"

namespace bayou::streaming {
namespace {

constexpr int64_t kMaxRowsPerSecond = 1'000'000;
constexpr int64_t kMaxBatchRows = 10'000'000;

Schema RateSchema() { return {{"timestamp", TypeId::kTimestamp}, {"value", TypeId::kLong}}; }

Offset MakeOffset(int64_t origin_millis, int64_t value) {
  return {{"originMillis", std::to_string(origin_millis)}, {"value", std::to_string(value)}};
}

class RateReader final : public Reader {
 public:
  explicit RateReader(int64_t rows_per_second) : rows_per_second_(rows_per_second) {}

  void Discover(const Cursor&, Context&) override { now_millis_ = NowMillis(); }

  Slice Read(const Cursor& cursor, Extent, Context& context) override {
    const Offset start = cursor.offset.empty() ? MakeOffset(now_millis_, 0) : cursor.offset;
    const int64_t origin = NumberIn(start, "originMillis");
    const int64_t first = NumberIn(start, "value");
    const int64_t due = (now_millis_ - origin) / 1000 * rows_per_second_;
    return Reread({start, MakeOffset(origin, std::clamp(due, first, first + kMaxBatchRows))},
                  context);
  }

  Slice Reread(const Range& range, Context&) override {
    const int64_t origin_micros = NumberIn(range.start, "originMillis") * 1000;
    const int64_t end = NumberIn(range.end, "value");
    commands::Rows rows(RateSchema());
    for (int64_t value = NumberIn(range.start, "value"); value < end; ++value) {
      const int64_t millis =
          value / rows_per_second_ * 1000 + value % rows_per_second_ * 1000 / rows_per_second_;
      rows.Add({origin_micros + millis * 1000, value});
    }
    return {range, engine::MakeBatchSource(rows.schema, std::move(rows.batch)),
            /*is_empty=*/range.start == range.end};
  }

 private:
  const int64_t rows_per_second_;
  int64_t now_millis_ = 0;
};

class RateInput final : public Input {
 public:
  explicit RateInput(int64_t rows_per_second)
      : Input("rate", Format("RateSource[rowsPerSecond={}]", rows_per_second), RateSchema()),
        rows_per_second_(rows_per_second) {}

  std::unique_ptr<Reader> StartReading(Context&) const override {
    return std::make_unique<RateReader>(rows_per_second_);
  }

 private:
  const int64_t rows_per_second_;
};

}  // namespace

InputPtr MakeRateInput(Options options) {
  const int64_t rows_per_second = options.TakeCount("rowsPerSecond").value_or(1);
  if (rows_per_second > kMaxRowsPerSecond) {
    Fail("DELTA_ILLEGAL_OPTION", "rowsPerSecond may be at most {}.", kMaxRowsPerSecond);
  }
  options.Take("numPartitions");
  options.RefuseRest("the source rate");
  return std::make_shared<RateInput>(rows_per_second);
}

}  // namespace bayou::streaming
