// Makes the calls of the C++ API that bayou_cpp.py times. A request is a line of fields with tabs
// between them, and its reply ends with an empty line.
//
//   print SQL         prints the rows, with a tab after each value
//   collect SQL       keeps the rows in Arrow memory, for the next request's view `collected`
//   dry-run SQL       the same for the report of a dry run
//   stream FROM INTO  appends the rows that one table has now to another

#include <cstdlib>
#include <iostream>
#include <sstream>
#include <string>

#include "bayou/session.h"
#include "bayou/stream.h"
#include "text_rows.h"

namespace {

std::string NextField(std::istream& fields) {
  std::string field;
  std::getline(fields, field, '\t');
  return field;
}

void Print(const bayou::Result& result) {
  for (const bayou::cli::Line& line : bayou::cli::FetchText(result)) {
    for (const std::string& value : line) {
      std::cout << value << '\t';
    }
    std::cout << '\n';
  }
}

void Stream(bayou::Session& session, const std::string& from, const std::string& into) {
  bayou::StreamingQuery query(session, bayou::ReadStream(session, {.from = from}),
                              {.table = into, .options = {{"txnAppId", "bench"}}},
                              {.kind = bayou::Trigger::Kind::kAvailableNow});
  query.AwaitTermination();
}

void Serve() {
  bayou::Session session;
  ArrowArrayStream collected{};
  for (std::string request; std::getline(std::cin, request);) {
    std::istringstream fields(request);
    const std::string verb = NextField(fields);
    const std::string subject = NextField(fields);
    if (collected.release != nullptr) session.CreateOrReplaceTempView("collected", &collected);

    if (verb == "print") {
      Print(session.Sql(subject));
    } else if (verb == "stream") {
      Stream(session, subject, NextField(fields));
    } else {
      collected = session.Sql(subject, {.dry_run = verb == "dry-run"}).Collect();
    }
    std::cout << '\n' << std::flush;
  }
}

}  // namespace

int main() {
  try {
    Serve();
  } catch (const bayou::Error& error) {
    std::cerr << "error: " << error.what() << '\n';
    return EXIT_FAILURE;
  }
}
