// Counts its own runs in a Delta table, and reads the count back as Arrow data.

#include <cstdint>
#include <cstdio>

#include <bayou/session.h>

namespace {

// The value of a result that has one row and one BIGINT column.
int64_t OnlyValue(const bayou::Result& result) {
  ArrowArrayStream stream = result.Collect();
  ArrowArray batch{};
  int64_t value = 0;
  if (stream.get_next(&stream, &batch) == 0 && batch.release != nullptr) {
    const ArrowArray& column = *batch.children[0];
    value = static_cast<const int64_t*>(column.buffers[1])[column.offset];
    batch.release(&batch);
  }
  stream.release(&stream);
  return value;
}

}  // namespace

int main() {
  try {
    bayou::Session session({.warehouse = "warehouse"});
    session.Sql("CREATE TABLE IF NOT EXISTS counters (name STRING, total BIGINT) USING DELTA");

    const bayou::Parameters counter{.named = {{"name", "'runs'"}}};
    session.Sql(R"(
        MERGE INTO counters USING (SELECT :name AS name) AS hit ON counters.name = hit.name
        WHEN MATCHED THEN UPDATE SET total = total + 1
        WHEN NOT MATCHED THEN INSERT (name, total) VALUES (hit.name, 1))",
                counter);

    const bayou::Result total =
        session.Sql("SELECT total FROM counters WHERE name = :name", counter);
    std::printf("runs: %lld\n", static_cast<long long>(OnlyValue(total)));
  } catch (const bayou::Error& error) {
    std::fprintf(stderr, "error: %s\n", error.what());
    return 1;
  }
}
