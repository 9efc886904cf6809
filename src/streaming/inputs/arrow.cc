// An Arrow stream cannot seek, so a rerun must give the same rows again. The offset counts the
// rows that were committed and holds their digest: a rerun passes over that many, and fails if they
// are other rows. Rows wait here until they are committed, so a query that failed loses none.

#include <algorithm>
#include <atomic>
#include <chrono>
#include <deque>
#include <thread>
#include <utility>

#include "base/error.h"
#include "engine/arrow_stream.h"
#include "engine/spooled_source.h"
#include "streaming/inputs/inputs.h"
#include "streaming/inputs/row_digest.h"

namespace bayou::streaming {
namespace {

using Clock = std::chrono::steady_clock;

constexpr int64_t kChunkRows = 64 * engine::kWindowRows;
constexpr size_t kBatchBytes = size_t{256} << 20;
constexpr std::chrono::seconds kGatheringTime(1);
constexpr std::chrono::milliseconds kIdlePause(1);

Offset ToOffset(const RowDigest& digest) {
  if (digest.rows == 0) return {};
  return {{"rows", std::to_string(digest.rows)},
          {"digest", std::to_string(static_cast<int64_t>(digest.hash))}};
}

RowDigest FromOffset(const Offset& offset) {
  if (offset.empty()) return {};
  return {NumberIn(offset, "rows"), static_cast<uint64_t>(NumberIn(offset, "digest"))};
}

// The rows that have been taken from the stream, and are not known to be committed.
class Backlog {
 public:
  explicit Backlog(ArrowArrayStream& batches) : stream_(batches) {}

  const Schema& schema() const { return stream_.schema(); }
  // These are the digests of all rows before the backlog, and up to its end.
  const RowDigest& start() const { return start_; }
  const RowDigest& end() const { return chunks_.empty() ? start_ : chunks_.back().end; }
  bool has_ended() const { return has_ended_; }

  // Takes one batch from the stream, and returns its bytes. Nothing if it had no rows.
  std::optional<size_t> Pull(Context& context) {
    context.workers().CheckCancelled();
    // A stream that has failed would pass for one that has ended.
    if (failure_) throw Error(*failure_);
    try {
      return PullOnce(context);
    } catch (const Error& error) {
      failure_ = error;
      throw;
    }
  }

  // Whether the stream's first rows are those of `wanted`. Without `keeps_rows` it drops them.
  bool StartsWith(const RowDigest& wanted, bool keeps_rows, Context& context) {
    while (end().rows < wanted.rows && !has_ended_) {
      if (!keeps_rows) DropUpTo(end().rows);
      if (!Pull(context)) std::this_thread::sleep_for(kIdlePause);
    }
    return wanted == start_ || CutAt(wanted.rows) == wanted;
  }

  void DropUpTo(int64_t rows) {
    for (; !chunks_.empty() && chunks_.front().end.rows <= rows; chunks_.pop_front()) {
      start_ = chunks_.front().end;
    }
    // Its file only grows.
    if (chunks_.empty()) spool_.reset();
  }

  std::shared_ptr<const engine::Source> RowsUpTo(int64_t rows) const {
    std::vector<store::SpooledBatch> batches;
    for (const Chunk& chunk : chunks_) {
      if (chunk.end.rows <= rows) batches.push_back(chunk.rows);
    }
    return engine::MakeSpooledSource(schema(), spool_, std::move(batches));
  }

 private:
  struct Chunk {
    store::SpooledBatch rows;
    RowDigest end;
  };

  std::optional<size_t> PullOnce(Context& context) {
    engine::OwnedArrow<ArrowArray> array;
    has_ended_ = has_ended_ || !stream_.Next(array);
    if (has_ended_ || array.length == 0) return std::nullopt;

    if (!spool_) spool_ = context.spool();
    size_t bytes = 0;
    for (int64_t first = 0; first < array.length; first += kChunkRows) {
      Batch batch = stream_.Copy(array, first, std::min(kChunkRows, array.length - first));
      bytes += batch.ByteSize();
      chunks_.push_back(MakeChunk(end(), std::move(batch)));
    }
    return bytes;
  }

  Chunk MakeChunk(RowDigest digest, Batch batch) {
    digest.Add(batch);
    return {spool_->Put(std::move(batch)), digest};
  }

  // Makes a chunk end after `rows` rows of the stream, and returns their digest.
  std::optional<RowDigest> CutAt(int64_t rows) {
    if (rows <= start_.rows || rows > end().rows) return std::nullopt;
    const auto chunk =
        std::ranges::lower_bound(chunks_, rows, {}, [](const Chunk& c) { return c.end.rows; });
    if (chunk->end.rows == rows) return chunk->end;

    const RowDigest before = chunk == chunks_.begin() ? start_ : std::prev(chunk)->end;
    const std::shared_ptr<const Batch> whole = chunk->rows.Load();
    const size_t count = rows - before.rows;
    Batch head = whole->EmptyCopy();
    Batch tail = whole->EmptyCopy();
    head.AppendRange(*whole, 0, count);
    tail.AppendRange(*whole, count, whole->size - count);
    chunk->rows = spool_->Put(std::move(tail));
    return chunks_.insert(chunk, MakeChunk(before, std::move(head)))->end;
  }

  engine::ArrowStream stream_;
  std::shared_ptr<store::Spool> spool_;
  RowDigest start_;
  std::deque<Chunk> chunks_;
  bool has_ended_ = false;
  std::optional<Error> failure_;
};

// What outlasts a query.
struct Feed {
  explicit Feed(ArrowArrayStream& batches) : backlog(batches) {}

  Backlog backlog;
  int64_t max_batches = INT64_MAX;
  std::atomic<bool> is_in_use = false;
  // A numbered batch was skipped, so the first rows may be those that an earlier run wrote for it.
  bool was_skipped = false;
};

class ArrowReader final : public Reader {
 public:
  explicit ArrowReader(Feed& feed) : feed_(feed), backlog_(feed.backlog) {
    if (feed.is_in_use.exchange(true)) FailAsUsed();
  }
  ~ArrowReader() override { feed_.is_in_use = false; }

  void Discover(const Cursor&, Context&) override {}

  Slice Read(const Cursor& cursor, Extent extent, Context& context) override {
    const RowDigest committed = FromOffset(cursor.offset);
    if (extent != Extent::kNumbered) {
      SkipTo(committed, context);
    } else if (feed_.was_skipped && backlog_.StartsWith(committed, true, context)) {
      backlog_.DropUpTo(committed.rows);
    }
    Gather(extent, context);
    return {{ToOffset(backlog_.start()), ToOffset(backlog_.end())},
            backlog_.RowsUpTo(backlog_.end().rows),
            /*is_empty=*/backlog_.start() == backlog_.end()};
  }

  Slice Reread(const Range& range, Context& context) override {
    const RowDigest end = FromOffset(range.end);
    SkipTo(FromOffset(range.start), context);
    if (!backlog_.StartsWith(end, true, context)) FailAsChanged(end);
    return {range, backlog_.RowsUpTo(end.rows)};
  }

  void OnCommitted(const Range& range) override { backlog_.DropUpTo(FromOffset(range.end).rows); }
  void OnSkipped() override { feed_.was_skipped = true; }

  Supply supply() const override {
    const bool is_used_up = backlog_.has_ended() && backlog_.start() == backlog_.end();
    return is_used_up ? Supply::kUsedUp : Supply::kUnfinished;
  }

 private:
  void SkipTo(const RowDigest& committed, Context& context) {
    if (committed.rows < backlog_.start().rows) FailAsUsed();
    if (!backlog_.StartsWith(committed, false, context)) FailAsChanged(committed);
    backlog_.DropUpTo(committed.rows);
  }

  void Gather(Extent extent, Context& context) {
    const bool is_limited = extent == Extent::kWhatIsReady || extent == Extent::kNextPart;
    const Clock::time_point deadline = Clock::now() + kGatheringTime;
    int64_t batches = backlog_.start() == backlog_.end() ? 0 : 1;
    size_t bytes = 0;
    while (!backlog_.has_ended()) {
      if (is_limited && (batches >= feed_.max_batches || bytes >= kBatchBytes)) return;
      const std::optional<size_t> pulled = backlog_.Pull(context);
      if (extent == Extent::kWhatIsReady && !pulled) return;
      if (!pulled && !backlog_.has_ended()) std::this_thread::sleep_for(kIdlePause);
      batches += pulled.has_value();
      bytes += pulled.value_or(0);
      if (is_limited && batches > 0 && Clock::now() > deadline) return;
    }
  }

  [[noreturn]] static void FailAsUsed() {
    Fail("STREAM_INPUT_USED",
         "The stream needs rows that this iterator has already given to a query. Call readStream "
         "with a new iterator.");
  }

  [[noreturn]] static void FailAsChanged(const RowDigest& expected) {
    Fail("STREAM_INPUT_CHANGED",
         "The stream has taken {} rows from an iterator before, and this one does not start with "
         "those. A rerun must give the same rows in the same order. If these are new rows, number "
         "them with txnAppId and txnVersion.",
         expected.rows);
  }

  Feed& feed_;
  Backlog& backlog_;
};

class ArrowInput final : public Input {
 public:
  explicit ArrowInput(std::unique_ptr<Feed> feed)
      : Input("arrow", "ArrowSource", feed->backlog.schema()), feed_(std::move(feed)) {}

  std::unique_ptr<Reader> StartReading(Context&) const override {
    return std::make_unique<ArrowReader>(*feed_);
  }

 private:
  const std::unique_ptr<Feed> feed_;
};

}  // namespace

InputPtr MakeArrowInput(ArrowArrayStream& batches, Options options) {
  auto feed = std::make_unique<Feed>(batches);
  feed->max_batches = options.TakeCount("maxBatchesPerTrigger").value_or(INT64_MAX);
  options.RefuseRest("a stream from an iterator");
  return std::make_shared<ArrowInput>(std::move(feed));
}

}  // namespace bayou::streaming
