// What the first lines of a CSV file say about it.

#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "engine/text/blocks.h"
#include "engine/text/csv_splitter.h"
#include "engine/text/text_format.h"

namespace bayou::engine {

struct CsvLayout {
  std::unique_ptr<const CsvSplitter> splitter;
  // From the header, or else _c0, _c1 and so on. Empty if the file has no records.
  std::vector<std::string> names;
  // How many fields a record has. Those that are beyond `names` must be empty.
  size_t width = 0;
  std::string header;  // Its text, if there is one.
  size_t data_start = 0;
  CsvRecords sample;  // The first records of data. They refer to the head of the BlockReader.
};

// `width` is how many columns the file should have, or 0 if that is not known.
CsvLayout FindCsvLayout(const BlockReader& blocks, const TextFormat& format, size_t width);

// Whether a record is passed over as an empty line is.
bool IsEmptyRecord(const CsvRecords& records, const CsvRecords::Record& record,
                   const TextFormat& format);

// Splits a record with a stray quote again, as Spark does.
void SplitLikeSpark(CsvRecords& records, CsvRecords::Record& record, const CsvDialect& dialect);

}  // namespace bayou::engine
